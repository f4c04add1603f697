import type { DeadLetterGroup, Description, Headcount } from "../../api/types";
import type { Pill } from "../../graph/shapes";
import { type Counts, countsOf } from "../../lib/counts";
import { compact, count, sum } from "../../lib/format";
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

export function pillsOf(figures: StateFigures | undefined): { above: Pill[]; below: Pill[] } {
  const pill = (field: Exclude<keyof StateFigures, "state">, tone: Tone, suffix = ""): Pill[] => {
    const number = figures?.[field] ?? 0;
    const noun = suffix && number === 1 ? suffix.slice(0, -1) : suffix;
    return number > 0
      ? [{ text: `${compact(number)}${noun}`, tone, meaning: `${count(number)}${noun || ` ${field}`}` }]
      : [];
  };
  return {
    above: [
      ...pill("running", "info"),
      ...pill("compensating", "warn"),
      ...pill("stuck", "bad"),
      ...pill("paused", "manual"),
      ...pill("succeeded", "neutral"),
      ...pill("failed", "neutral"),
    ],
    below: [...pill("timeouts", "neutral", " timeouts"), ...pill("faults", "bad", " faults")],
  };
}
