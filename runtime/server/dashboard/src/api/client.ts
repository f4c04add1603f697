import { Cell } from "../lib/cell";
import { parseExactly } from "../lib/json";
import { pathOf, type Query } from "../lib/router";
import type { Address, Page } from "./types";

export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

const tokenName = "skald.token";
export const token = new Cell(sessionStorage.getItem(tokenName) ?? localStorage.getItem(tokenName));
export const isReachable = new Cell(true);

/** The token lasts as long as the tab, unless it is to be remembered. */
export function keepToken(value: string | null, remember = false): void {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(tokenName);
  if (value) (remember ? localStorage : sessionStorage).setItem(tokenName, value);
  token.set(value);
}

/** Relative to the page, so that a proxy may put both under a prefix. */
export const api = (segments: (string | number)[], query?: Query) => pathOf(["v1", ...segments], query);
export const instanceApi = ({ saga, key }: Address, ...more: string[]) =>
  api(["sagas", saga, "instances", key, ...more]);

interface Options {
  method?: string;
  body?: unknown;
  bearer?: string | null;
  /** The answer holds a payload, whose numbers must stay as they are. */
  exact?: boolean;
}

export async function request<Answer>(path: string, options: Options = {}): Promise<Answer> {
  const { method, body, bearer = token.value, exact } = options;
  const headers = new Headers(bearer ? { Authorization: `Bearer ${bearer}` } : {});
  let response: Response;
  let text: string;
  try {
    response = await fetch(path, { method, headers, body: JSON.stringify(body), cache: "no-store" });
    text = await response.text();
  } catch {
    isReachable.set(false);
    throw new ApiError(0, "unreachable", "The server does not answer. Check that `skald run` is still running.");
  }
  isReachable.set(response.status < 502);
  if (response.ok) return (text && (exact ? parseExactly(text) : JSON.parse(text))) as Answer;
  if (response.status === 401 && bearer === token.value) keepToken(null);
  const isProblem = response.headers.get("Content-Type") === "application/problem+json";
  const { code, detail } = isProblem ? JSON.parse(text) : { code: "", detail: `HTTP status ${response.status}` };
  throw new ApiError(response.status, code, detail);
}

export const post = <Answer>(path: string, body: unknown) => request<Answer>(path, { method: "POST", body });

/** The items of the first pages of a list. */
export async function readPages<Item>(path: string, pages: number, options?: Options): Promise<Page<Item>> {
  const whole: Page<Item> = { items: [], next: null };
  for (let read = 0; read < pages && (read === 0 || whole.next); read++) {
    const after = whole.next ? `${path.includes("?") ? "&" : "?"}after=${encodeURIComponent(whole.next)}` : "";
    const page = await request<Page<Item>>(path + after, options);
    whole.items.push(...page.items);
    whole.next = page.next;
  }
  return whole;
}

/** Makes a change by filter, page by page, and gives the errors of the items that were refused. */
export async function changeAll(path: string, reason: string, action?: string): Promise<Outcomes> {
  type Change = { error?: { message: string } };
  const { items } = await readPages<Change>(path, Infinity, { method: "POST", body: { action, reason } });
  return { tried: items.length, refusals: items.flatMap((item) => (item.error ? [item.error.message] : [])) };
}

export interface Outcomes {
  tried: number;
  refusals: string[];
}
