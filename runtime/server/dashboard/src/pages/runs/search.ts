import { type RunRow, runStatuses } from "../../api/choreography";
import { ApiError, api, readPages, request } from "../../api/client";
import { type Versioned, versionApi } from "../../api/overview";
import { type Description, type InstanceRow, type Page, statuses } from "../../api/types";
import { isFinished } from "../../lib/counts";
import { between } from "../../lib/format";
import { instanceLink, type Route, runLink } from "../../lib/router";

/** A run of either kind. */
export interface AnyRun {
  authority: "stored" | "reconstructed";
  workflow: string;
  key: string;
  href: string;
  status: string;
  where: string | null;
  startedAt: string;
  durationMs: number | null;
}

type Filter = Route["query"];

const limit = 50;
export const sagaStatuses = ["unfinished", ...statuses];

function ofInstance(row: InstanceRow): AnyRun {
  const { saga, key, status, state, startedAt, updatedAt } = row;
  const durationMs = isFinished(status) ? between(startedAt, updatedAt) : null;
  return {
    authority: "stored",
    workflow: saga,
    key,
    href: instanceLink(row),
    status,
    where: state,
    startedAt,
    durationMs,
  };
}

function ofRun({ choreography, id, key, status, outcome, startedAt, durationMs }: RunRow): AnyRun {
  return {
    authority: "reconstructed",
    workflow: choreography,
    key: key ?? id,
    href: runLink(choreography, id),
    status,
    where: outcome,
    startedAt,
    durationMs: status === "completed" || status === "failed" ? durationMs : null,
  };
}

export const coversSagas = ({ kind, choreography, finding }: Filter) =>
  kind !== "choreography" && !choreography && !finding;
export const coversChoreographies = ({ kind, saga }: Filter) => kind !== "saga" && !saga;

const descriptions = new Map<string, Description>();

async function searchableFields(version: Versioned): Promise<string[]> {
  const path = versionApi(version);
  const description = descriptions.get(path) ?? (await request<Description>(path));
  descriptions.set(path, description);
  return description.fields.filter((field) => field.searchable).map((field) => field.name);
}

/** Text may be a key, a trace id or the value of any indexed field, and each of those is a list of its own. */
async function instanceLists(filter: Filter, sagas: Versioned[]): Promise<string[]> {
  const { saga, state, status, version, q } = filter;
  if (!coversSagas(filter) || (status && !sagaStatuses.includes(status))) return [];
  const shared = {
    saga,
    state,
    version,
    order: "newest",
    limit,
    [status === "unfinished" ? "only" : "status"]: status,
  };
  if (!q) return [api(["instances"], shared)];
  const byFields = await Promise.all(
    sagas
      .filter((each) => !saga || each.saga === saga)
      .map(async (each) => (await searchableFields(each)).map((field) => ({ saga: each.saga, [`data.${field}`]: q }))),
  );
  const byTrace = /^(\w\w-)?[0-9a-f]{32}(-.*)?$/i.test(q) ? [{ trace: q }] : [];
  return [{ key: q }, ...byTrace, ...byFields.flat()].map((way) => api(["instances"], { ...shared, ...way }));
}

function runLists(filter: Filter): string[] {
  const { choreography, status, finding, q } = filter;
  if (!coversChoreographies(filter) || (status && !runStatuses.some((each) => each === status))) return [];
  return [api(["choreography-runs"], { choreography, status, finding, q, limit })];
}

const newestFirst = (a: AnyRun, b: AnyRun) => Date.parse(b.startedAt) - Date.parse(a.startedAt);

/** Stops where a list that has more was left off, as anything older would be shown with gaps. */
function merged(lists: Page<AnyRun>[]): Page<AnyRun> {
  const unfinished = lists.filter((list) => list.next);
  const [edge] = unfinished.flatMap((list) => list.items.slice(-1)).sort(newestFirst);
  const runs = new Map(lists.flatMap((list) => list.items).map((run) => [run.href, run]));
  const items = [...runs.values()].filter((run) => !edge || newestFirst(run, edge) <= 0).sort(newestFirst);
  return { items, next: unfinished[0]?.next ?? null };
}

export async function findRuns(filter: Filter, sagas: Versioned[], pages: number): Promise<Page<AnyRun>> {
  const read = async <Row>(path: string, convert: (row: Row) => AnyRun): Promise<Page<AnyRun>> => {
    try {
      const { items, next } = await readPages<Row>(path, pages);
      return { items: items.map(convert), next };
    } catch (error) {
      // Text that does not fit the type of a field or key cannot be its value.
      if (filter.q && error instanceof ApiError && [400, 422].includes(error.status)) return { items: [], next: null };
      throw error;
    }
  };
  const runs = runLists(filter).map((path) => read(path, ofRun));
  const instances = instanceLists(filter, sagas).then((paths) =>
    Promise.all(paths.map((path) => read(path, ofInstance))),
  );
  return merged((await Promise.all([instances, Promise.all(runs)])).flat());
}
