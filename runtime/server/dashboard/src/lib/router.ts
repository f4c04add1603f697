import type { Address } from "../api/types";
import { Cell, useCell } from "./cell";

export type Query = Record<string, string | number | null | undefined>;

/** Leaves out the parameters that have no value. */
export function pathOf(segments: (string | number)[], query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value || value === 0 ? [[name, `${value}`]] : []));
  const path = segments.map(encodeURIComponent).join("/");
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

/** All that a page shows follows from the fragment, so any view can be shared. */
export function link(segments: (string | number)[], query: Query = {}): string {
  return `#/${pathOf(segments, query)}`;
}

export const sagaLink = (saga: string, query?: Query) => link(["sagas", saga], query);
export const instanceLink = ({ saga, key }: Address) => link(["sagas", saga, "instances", key]);
export const choreographyLink = (name: string) => link(["choreographies", name]);
export const runLink = (name: string, id: string) => link(["choreographies", name, "runs", id]);
export const runsLink = (query: Query) => link(["runs"], query);
export const letterLink = (id: string) => link(["dead-letters", id]);

export interface Route {
  segments: string[];
  query: Record<string, string | undefined>;
}

function decodeSegment(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment; // a link that was cut short
  }
}

function routeNow(): Route {
  const [path = "", ...query] = location.hash.slice(1).split("?");
  return {
    segments: path.split("/").filter(Boolean).map(decodeSegment),
    query: Object.fromEntries(new URLSearchParams(query.join("?"))),
  };
}

const route = new Cell(routeNow());
addEventListener("hashchange", () => route.set(routeNow()));

export function useRoute(): Route {
  return useCell(route);
}

/** This page, with some parameters changed. */
export function linkHere(changes: Query): string {
  return link(route.value.segments, { ...route.value.query, ...changes });
}

export function go(href: string): void {
  location.hash = href;
}
