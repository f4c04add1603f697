import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Choreography } from "./choreography";
import { api, request } from "./client";
import { type Live, useLive } from "./live";
import type { Caller, Description, Graph, Page, Role, Totals, Version } from "./types";

/** What most pages need, read once for them all. */
export interface Overview {
  caller: Caller;
  totals: Totals;
  versions: Version[];
  choreographies: Choreography[];
}

export async function loadOverview(): Promise<Overview> {
  const [caller, totals, versions, choreographies] = await Promise.all([
    request<Caller>(api(["me"])),
    request<Totals>(api(["totals"])),
    request<Page<Version>>(api(["versions"])),
    request<Page<Choreography>>(api(["choreographies"])),
  ]);
  return { caller, totals, versions: versions.items, choreographies: choreographies.items };
}

export const OverviewContext = createContext<Overview>(null as never);

export function useOverview(): Overview {
  return useContext(OverviewContext);
}

export function useRole(role: Role): boolean {
  return useOverview().caller.roles.includes(role);
}

/** The version that new instances take, for each saga. */
export function useSagas(): Version[] {
  return useOverview().versions.filter((version) => version.current);
}

export interface Versioned {
  saga: string;
  version: number;
}

export const versionApi = ({ saga, version }: Versioned, ...more: string[]) =>
  api(["sagas", saga, "versions", version, ...more]);

export function useDescription(of: Versioned | undefined): Live<Description> {
  return useLive(of ? versionApi(of) : null, { once: true });
}

export function useGraph(of: Versioned): Live<Graph> {
  return useLive(versionApi(of, "graph"), { once: true });
}
