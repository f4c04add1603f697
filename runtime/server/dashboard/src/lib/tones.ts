export type Tone = "neutral" | "info" | "good" | "warn" | "bad" | "manual";

const members: Record<Exclude<Tone, "neutral">, string[]> = {
  info: ["running", "out", "accepted", "sent", "deferred", "awaited", "current"],
  good: ["succeeded", "completed", "handled", "done", "met", "applied"],
  warn: [
    ...["compensating", "retrying", "due", "unanswered", "warning", "missing", "undeclared"],
    ...["late", "missing_evidence", "undeclared_reaction", "undeclared_message", "truncated"],
  ],
  bad: ["stuck", "failed", "failure", "overdue", "breached", "rejected", "stopped", "error"],
  manual: ["manual", "paused"],
};

/** A status has the same colour wherever it appears. */
export function toneOf(status: string): Tone {
  return (Object.entries(members).find(([, some]) => some.includes(status))?.[0] as Tone | undefined) ?? "neutral";
}
