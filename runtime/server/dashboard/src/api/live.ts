import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Cell } from "../lib/cell";
import { ApiError, readPages, request } from "./client";
import type { Page } from "./types";

/** What is costly to read, or comes from a busy server, is read less often. */
const pauseAfter = (milliseconds: number) => Math.min(15_000, Math.max(2000, 10 * milliseconds));

export const isPaused = new Cell(false);
const refreshes = new Cell(0);

/** Reads everything on the page again, as after a change. */
export function refresh(): void {
  refreshes.set(refreshes.value + 1);
}

document.addEventListener("visibilitychange", () => document.hidden || isPaused.value || refresh());
isPaused.watch((paused) => paused || refresh());

export interface Live<Data> {
  data?: Data;
  error?: Error;
}

interface Source<Data> {
  /** In place of a GET of the key. */
  load?: () => Promise<Data>;
  /** It never changes under its key. */
  once?: boolean;
  /** A change loads it again, and the old data stays on show meanwhile. */
  stamp?: number;
}

/** While the server is away, the last data is better than none. */
const isPassing = (error: unknown) => error instanceof ApiError && (error.status === 0 || error.status >= 502);

/** Loads it, and again and again while the tab is in view. */
export function useLive<Data>(key: string | null, source: Source<Data> = {}): Live<Data> {
  const [shown, show] = useState<Live<Data> & { key?: string }>({});
  const load = useRef(source.load);
  load.current = source.load;
  const { once, stamp } = source;

  useLayoutEffect(() => {
    if (key === null) return;
    let timer = 0;
    let latest = 0;
    const poll = async () => {
      const turn = ++latest;
      const began = performance.now();
      clearTimeout(timer);
      const result: Live<Data> = await (load.current?.() ?? request<Data>(key)).then(
        (data) => ({ data }),
        (error: Error) => ({ error }),
      );
      if (turn !== latest) return;
      show((before) => (before.key === key && before.data && isPassing(result.error) ? before : { key, ...result }));
      if (once && !isPassing(result.error)) return;
      timer = setTimeout(() => document.hidden || isPaused.value || poll(), pauseAfter(performance.now() - began));
    };
    poll();
    const stopWatching = once ? null : refreshes.watch(poll);
    return () => {
      latest++;
      clearTimeout(timer);
      stopWatching?.();
    };
  }, [key, once, stamp]);

  return shown.key === key ? shown : {};
}

export interface LiveList<Item> extends Live<Page<Item>> {
  showMore: () => void;
}

/** A list that is live in all the pages that have been asked for. */
export function useList<Item>(key: string | null, load?: (pages: number) => Promise<Page<Item>>): LiveList<Item> {
  const [asked, ask] = useState({ key, pages: 1 });
  const pages = asked.key === key ? asked.pages : 1;
  const live = useLive(key, { load: () => load?.(pages) ?? readPages<Item>(key ?? "", pages), stamp: pages });
  return { ...live, showMore: () => ask({ key, pages: pages + 1 }) };
}
