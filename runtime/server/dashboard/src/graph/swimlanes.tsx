import type { Run, Step } from "../api/choreography";
import { classes, counted, duration, sum } from "../lib/format";
import { toneOf } from "../lib/tones";
import { Canvas } from "./canvas";
import { type Box, widthOf } from "./layout";
import { lineThrough } from "./routing";
import { cardSize, Key, NodeCard, type Pill, Pills } from "./shapes";

const unknownLane = "unknown";
const rowHeight = 92;
const columnGap = 48;

interface Activity {
  key: string;
  lane: string;
  after?: Activity;
  depth: number;
  title: string;
  lines: string[];
  look: string;
  pills: Pill[];
}

export const absences: Partial<Record<Step["status"], string>> = {
  awaited: "not seen yet",
  overdue: "not seen, and overdue",
  missing: "no evidence",
  quiet: "optional, and quiet",
};

function lookOf(step: Step): Pick<Activity, "title" | "lines" | "look" | "pills"> {
  const timing = step.handlerMs === null ? step.status : `${step.status} in ${duration(step.handlerMs)}`;
  const summary = absences[step.status] ?? (step.evidence === "inferred" ? "inferred from what it emitted" : timing);
  const pills: Pill[] = [];
  if (step.retries > 0)
    pills.push({
      text: `${step.retries}`,
      icon: "retry",
      tone: "warn",
      meaning: counted(step.retries, "repeated attempt"),
    });
  if (!step.declared) pills.push({ text: "undeclared", tone: "warn", meaning: "No reaction declares this" });
  if (step.overdue) pills.push({ text: "overdue", tone: "bad", meaning: "Its time is up" });
  return {
    title: `on ${step.message.type ?? "an unknown message"}`,
    lines: [step.consumer ?? "", summary].filter(Boolean),
    look: classes("toned", toneOf(step.status), step.evidence !== "observed" && "ghost"),
    pills,
  };
}

/** Causes come before their effects, both among the messages and among the steps. */
function activitiesOf({ messages, steps }: Run): Activity[] {
  const activities: Activity[] = [];
  const add = (key: string, lane: string | null, after: Activity | undefined, look: ReturnType<typeof lookOf>) => {
    const activity = { key, lane: lane ?? unknownLane, after, depth: after ? after.depth + 1 : 0, ...look };
    activities.push(activity);
    return activity;
  };
  const emitters = new Map<string, Activity>();
  const handlers = Map.groupBy(steps, (step) => step.message.id);
  for (const { id, type, application, link, end } of messages) {
    let source = emitters.get(id);
    if (!source || end) {
      const remark = link === "none" ? ["its cause was not observed"] : link === "key" ? ["joined by its key"] : [];
      const look = { title: type ?? "unknown message", lines: remark, look: end ? "is-end" : "is-origin", pills: [] };
      source = add(`message ${id}`, application ?? source?.lane ?? null, source, look);
    }
    for (const step of handlers.get(id) ?? []) {
      const activity = add(`step ${step.id}`, step.application, source, lookOf(step));
      for (const emitted of step.emitted) emitters.set(emitted.id, activity);
    }
  }
  return activities;
}

/** A lane for each application, and a column for each remove from the start. */
function arrange(activities: Activity[]) {
  const lanes = [...Map.groupBy(activities, (activity) => activity.lane)].map(([name, members]) => {
    const stacks = [...Map.groupBy(members, (activity) => activity.depth).values()];
    return { name, stacks, height: Math.max(...stacks.map((stack) => stack.length)) * rowHeight + 16 };
  });
  const heading =
    widthOf(
      lanes.map((lane) => lane.name),
      "title",
    ) + 32;
  const widths: number[] = [];
  for (const { depth, title, lines } of activities)
    widths[depth] = Math.max(widths[depth] ?? 0, cardSize(title, lines).width + columnGap);

  const boxes = new Map<Activity, Box>();
  const tops = lanes.map((_, index) => sum(lanes.slice(0, index).map((lane) => lane.height)));
  for (const [index, { stacks }] of lanes.entries()) {
    for (const [row, activity] of stacks.flatMap((stack) => [...stack.entries()])) {
      const x = heading + sum(widths.slice(0, activity.depth)) + (widths[activity.depth] ?? 0) / 2;
      const size = { ...cardSize(activity.title, activity.lines), width: (widths[activity.depth] ?? 0) - columnGap };
      boxes.set(activity, { x, y: (tops[index] ?? 0) + 8 + (row + 0.5) * rowHeight, ...size });
    }
  }
  return { lanes, tops, heading, boxes, width: heading + sum(widths), height: sum(lanes.map((lane) => lane.height)) };
}

function elbow(from: Box, to: Box): string {
  const [left, right] = [from.x + from.width / 2, to.x - to.width / 2];
  const middle = (left + right) / 2;
  return lineThrough([
    { x: left, y: from.y },
    { x: middle, y: from.y },
    { x: middle, y: to.y },
    { x: right, y: to.y },
  ]);
}

export function Swimlanes({ run }: { run: Run }) {
  const { lanes, tops, heading, boxes, ...size } = arrange(activitiesOf(run));
  return (
    <Canvas
      name="Activity diagram"
      size={size}
      legend={
        <>
          <Key look="line">Observed</Key>
          <Key look="line dashed">Declared or inferred, but not observed</Key>
        </>
      }
    >
      {lanes.map(({ name, height }, index) => (
        <g key={name} class="lane" transform={`translate(0 ${tops[index]})`}>
          <rect class="lane-head" width={heading} height={height} />
          {index > 0 && <line x2="10000" />}
          <text class="title" x={heading / 2} y={height / 2 + 4}>
            {name}
          </text>
        </g>
      ))}
      {[...boxes].map(([{ key, after, look }, box]) => {
        const source = after && boxes.get(after);
        return (
          source && (
            <path
              key={key}
              class={classes("edge", `${look} ${after.look}`.includes("ghost") && "is-timeout")}
              d={elbow(source, box)}
              marker-end="url(#arrow)"
            />
          )
        );
      })}
      {[...boxes].map(([{ key, title, lines, look, pills }, box]) => (
        <NodeCard key={key} box={box} title={title} lines={lines} look={look} isRound={key.startsWith("message")}>
          <Pills pills={pills} box={box} corner="right" />
        </NodeCard>
      ))}
    </Canvas>
  );
}
