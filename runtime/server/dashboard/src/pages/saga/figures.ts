import type { DeadLetterGroup, Description, Headcount } from "../../api/types";
import type { IconName } from "../../components/icon";
import type { Pill } from "../../graph/shapes";
import { type Counts, countsOf } from "../../lib/counts";
import { compact, count, sum, words } from "../../lib/format";
import type { Tone } from "../../lib/tones";

export interface StateFigures extends Counts {
  state: string;
  /** Instances that wait under an `after` or `at`. */
  timeouts: number;
  /** Commands of this state that have failed for good, and are still dead letters. */
  faults: number;
}

export const isFault = ({ error }: DeadLetterGroup) => ["retries_exhausted", "permanent_failure"].includes(error.code);

export function figuresByState(
  description: Description,
  heads: Headcount[],
  faults: DeadLetterGroup[],
): StateFigures[] {
  const byState = Map.groupBy(heads, (head) => head.state);
  return description.states.map(({ name, hasTimeout, calls }) => {
    const counts = countsOf(byState.get(name) ?? []);
    const own = faults.filter((group) => calls.includes(group.type ?? ""));
    return {
      ...counts,
      state: name,
      timeouts: hasTimeout ? counts.running : 0,
      faults: sum(own.map((group) => group.count)),
    };
  });
}

export function pillsOf(figures: StateFigures | undefined): { counts: Pill[]; signs: Pill[] } {
  const pill = (field: Exclude<keyof StateFigures, "state">, tone: Tone, what: string = field, icon?: IconName) => {
    const number = figures?.[field] ?? 0;
    return number > 0 ? [{ text: compact(number), tone, meaning: `${words(what)}: ${count(number)}`, icon }] : [];
  };
  return {
    counts: [
      ...pill("running", "info"),
      ...pill("compensating", "warn"),
      ...pill("stuck", "bad"),
      ...pill("paused", "manual"),
      ...pill("succeeded", "neutral"),
      ...pill("failed", "neutral"),
    ],
    signs: [...pill("faults", "warn", "faults", "alert"), ...pill("timeouts", "neutral", "pending timeouts", "clock")],
  };
}
