import type { Headcount, Status } from "../api/types";
import { sum } from "./format";

export type Counts = Record<Status | "manual" | "unfinished", number>;

export function countsOf(heads: Headcount[]): Counts {
  const having = (wanted: (head: Headcount) => boolean) => sum(heads.filter(wanted).map((head) => head.count));
  const withStatus = (status: Status) => having((head) => head.status === status);
  return {
    running: withStatus("running"),
    compensating: withStatus("compensating"),
    stuck: withStatus("stuck"),
    paused: withStatus("paused"),
    succeeded: withStatus("succeeded"),
    failed: withStatus("failed"),
    manual: having((head) => head.manual),
    unfinished: having((head) => !isFinished(head.status)),
  };
}

export function isFinished(status: string): boolean {
  return status === "succeeded" || status === "failed";
}
