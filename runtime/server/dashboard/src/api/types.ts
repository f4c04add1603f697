// The shapes of /openapi.json that the saga pages read.

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

export interface Problem {
  code: string;
  message: string;
}

export type Role = "read" | "inspect" | "send" | "work" | "operate";

export interface Caller {
  actor: string;
  roles: Role[];
}

export const statuses = ["running", "compensating", "stuck", "paused", "succeeded", "failed"] as const;
export type Status = (typeof statuses)[number];

export interface Address {
  saga: string;
  key: string;
}

interface Standing extends Address {
  version: number;
  state: string | null;
  status: Status;
  revision: number;
  startedAt: string;
  updatedAt: string;
  erased?: boolean;
}

export interface InstanceRow extends Standing {
  enteredAt: string;
}

export interface Delivery {
  type: string;
  service: string;
  attempt?: number;
  delivery?: string;
  madeAt?: string | null;
  retryAt?: string;
  lastError?: string;
}

export interface Instance extends Standing {
  data: Record<string, unknown>;
  withheld?: boolean;
  calls: (Delivery & { id: string })[];
  callsOmitted?: number;
  undos: (Delivery & { undoes: string; status: string })[];
  undosOmitted?: number;
  unanswered: (Delivery & { id: string })[];
  unansweredOmitted?: number;
  timers: { state: string; kind: string; dueAt: string | null }[];
  deadlines: { name: string; status: string; dueAt: string | null }[];
  deferred: number;
  compensatingTo?: string;
  migratingTo?: number;
  stuck?: Problem;
}

export interface HistoryItem {
  revision: number;
  from: string | null;
  to: string | null;
  status: Status | "absent";
  outcome: string;
  message: string;
  messageId: string | null;
  actor: string | null;
  time: string;
  reason: string | null;
  traceId?: string;
}

export interface Receipt {
  outcome: string;
  instances: (Address & { state: string | null })[];
}

export interface Version {
  saga: string;
  version: number;
  current: boolean;
  retired: boolean;
  unfinished: number;
  finished: number;
}

export interface Migration {
  id: string;
  saga: string;
  to: number;
  dryRun: boolean;
  finished: boolean;
  total: number;
  migrated: number;
  failed: number;
}

export interface StateDescription {
  name: string;
  parent: string | null;
  final: boolean;
  hasTimeout: boolean;
  handles: string[];
  calls: string[];
}

export interface Description {
  saga: string;
  version: number;
  key: string;
  fields: { name: string; type: string; searchable: boolean }[];
  states: StateDescription[];
  starts: string[];
  messages: { type: string; foundBy: string; blank: Record<string, unknown> }[];
}

export interface GraphNode {
  id: number;
  kind: "start" | "state" | "choice" | "manual" | "success" | "failure" | "undo" | "any" | "group";
  title: string;
  lines: string[];
  parent: number | null;
}

export interface GraphEdge {
  from: number;
  to: number;
  kind: "move" | "timeout" | "rollback" | "undoFailed";
  lines: string[];
}

/** The first node is a group that stands for the saga. */
export interface Graph {
  nodes: GraphNode[];
  edges: GraphEdge[];
}

export type Listing = Record<string, string>[];

export interface TransitionTable {
  columns: { name: string; kind: string }[];
  transitions: Listing;
  terminalStates: Listing;
  timeouts: Listing;
  deadlines: Listing;
  services: Listing;
  rollbackOrder: Listing;
}

export interface Headcount {
  saga: string;
  version: number;
  state: string;
  status: Status;
  manual: boolean;
  count: number;
}

export interface Totals {
  time: string;
  instances: Headcount[];
  queues: { service: string | null; depth: number; oldest: string }[];
  deadLetters: number;
}

export type Spread = { meanMs: number; p95Ms: number } | null;

interface RunCounts {
  started: number;
  succeeded: number;
  failed: number;
  runTime: Spread;
}

export interface Slice extends RunCounts {
  end: string;
  lengthMs: number;
  steps: number;
  deadLetters: number;
  attemptTime: Spread;
  commitTime: Spread;
  queueDepth: number;
  queueAgeMs: number;
}

export interface Statistics {
  sagas: (RunCounts & { saga: string })[];
  services: { service: string; attempts: number; retries: number; breakerOpen: boolean; attemptTime: Spread }[];
  recent: Slice[];
}

export interface DeadLetter {
  id: string;
  kind: "incoming" | "command" | "quarantined" | "event";
  saga: string | null;
  key: string | null;
  subscriber?: string;
  time: string;
  error: Problem;
  withheld?: boolean;
  message: { id: string; type?: string; data: unknown; headers?: Record<string, string> };
  attempts: { attempt: number; time: string; error: string }[];
}

export interface DeadLetterGroup {
  saga: string | null;
  type: string | null;
  error: Problem;
  count: number;
  first: string;
  last: string;
}
