// The shapes of /openapi.json that the choreography pages read.

export const runStatuses = ["running", "overdue", "failed", "completed"] as const;
export type RunStatus = (typeof runStatuses)[number];

export interface Reaction {
  service: string;
  on: string[];
  emits: string[];
  mode: "oneOf" | "allOf";
  verb: string | null;
  optional: boolean;
  within: string | null;
}

export interface Choreography {
  name: string;
  doc: string | null;
  key: string | null;
  starts: string[];
  ends: string[];
  services: string[];
  reactions: Reaction[];
  runs: Record<RunStatus | "total", number> & { findings: Record<string, number> };
}

export interface RunRow {
  choreography: string;
  id: string;
  key: string | null;
  status: RunStatus;
  outcome: string | null;
  startedAt: string;
  updatedAt: string;
  durationMs: number;
  dueAt: string | null;
  traceId: string | null;
  findingKinds: string[];
}

export interface RunMessage {
  id: string;
  type: string | null;
  application: string | null;
  link: "start" | "cause" | "key" | "none";
  end: boolean;
}

export interface StepError {
  type: string | null;
  message: string | null;
}

export interface Step {
  id: number;
  application: string | null;
  consumer: string | null;
  message: { id: string; type: string | null };
  after: number | null;
  declared: boolean;
  optional: boolean;
  status: "handled" | "retrying" | "failed" | "awaited" | "overdue" | "missing" | "quiet";
  evidence: "observed" | "inferred" | "none";
  startedAt: string | null;
  handoffMs: number | null;
  handlerMs: number | null;
  retries: number;
  attempts: { attempt: number; outcome: string; error: StepError | null }[];
  emitted: { id: string; type: string | null; declared: boolean }[];
  awaiting: string[];
  dueAt: string | null;
  overdue: boolean;
}

export interface Finding {
  kind: string;
  severity: "error" | "warning" | "info";
  step: number | null;
  text: string;
}

export interface Run extends RunRow {
  applications: string[];
  messages: RunMessage[];
  steps: Step[];
  findings: Finding[];
}
