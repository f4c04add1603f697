// Turns the waypoints of a layered, top-down layout into lines that run only down, up and across.
import type { Box, Point } from "./layout";

export interface Course {
  from: Box;
  to: Box;
  /** One in each layer that it passes. */
  waypoints: Point[];
}

/** The part of a course that crosses the gap between two layers. */
interface Hop {
  upper: Point;
  lower: Point;
  track: number;
  y: number;
}

const portGap = 14;
const cornerRadius = 8;

/** Gives each line that meets one side of a box a place of its own there, in the order in which they arrive. */
function spreadPorts(box: Box, ends: { port: Point; next: Point }[]): void {
  const reach = Math.max(0, box.width / 2 - 22);
  const gap = Math.min(portGap, (2 * reach) / ends.length);
  ends.sort((a, b) => a.next.x - b.next.x);
  const straight = ends.findIndex(({ next }) => Math.abs(next.x - box.x) < 1);
  let least = box.x - reach;
  for (const [index, { port, next }] of ends.entries()) {
    const centred = box.x + (index - (straight < 0 ? (ends.length - 1) / 2 : straight)) * gap;
    const wanted = Math.abs(next.x - box.x) <= reach ? next.x : centred;
    port.x = Math.min(Math.max(wanted, least), box.x + reach - (ends.length - 1 - index) * gap);
    least = port.x + gap;
  }
}

/** Hops that overlap get tracks of their own, in the order that lets them nest rather than cross. */
function assignTracks(hops: Hop[], top: number, bottom: number): void {
  const span = ({ upper, lower }: Hop) => [Math.min(upper.x, lower.x), Math.max(upper.x, lower.x)] as const;
  const order = ({ upper, lower }: Hop) => (lower.x > upper.x ? -upper.x : upper.x);
  const sideways = hops.filter((hop) => hop.upper.x !== hop.lower.x).sort((a, b) => order(a) - order(b));
  for (const [index, hop] of sideways.entries()) {
    const [left, right] = span(hop);
    const inTheWay = sideways
      .slice(0, index)
      .filter((other) => span(other)[0] < right + 4 && left < span(other)[1] + 4);
    hop.track = Math.max(-1, ...inTheWay.map((other) => other.track)) + 1;
  }
  const tracks = Math.max(0, ...sideways.map((hop) => hop.track)) + 1;
  for (const hop of hops) hop.y = top + ((bottom - top) * (hop.track + 1)) / (tracks + 1);
}

/** `solids` are the boxes and labels, which set how thick each layer is. */
export function cornersOf(courses: Course[], solids: Box[]): Point[][] {
  const layers = Map.groupBy(solids, (solid) => solid.y);
  const halfOf = (y: number) => Math.max(0, ...(layers.get(y) ?? []).map((solid) => solid.height / 2));
  const chains = courses.map(({ from, to, waypoints }) => [
    { x: from.x, y: from.y },
    ...waypoints,
    { x: to.x, y: to.y },
  ]);

  const ends = courses.flatMap(({ from, to }, index) => {
    const chain = chains[index] as Point[];
    return [
      { box: from, port: chain[0] as Point, next: chain[1] as Point },
      { box: to, port: chain.at(-1) as Point, next: chain.at(-2) as Point },
    ];
  });
  for (const [box, own] of Map.groupBy(ends, (end) => end.box)) {
    for (const side of Map.groupBy(own, ({ next }) => next.y > box.y).values()) spreadPorts(box, side);
  }

  const hops = chains.map((chain) =>
    chain.slice(1).map((point, index): Hop => {
      const [upper, lower] = [chain[index] as Point, point].sort((a, b) => a.y - b.y) as [Point, Point];
      return { upper, lower, track: 0, y: 0 };
    }),
  );
  for (const [y, gap] of Map.groupBy(hops.flat(), (hop) => hop.upper.y)) {
    const below = Math.min(...gap.map((hop) => hop.lower.y));
    assignTracks(gap, y + halfOf(y), below - halfOf(below) - 6);
  }

  for (const { box, port, next } of ends) port.y += (Math.sign(next.y - box.y) * box.height) / 2;
  return chains.map((chain, course) =>
    chain.flatMap((point, index) => {
      const [hop, next] = [hops[course]?.[index], chain[index + 1]];
      if (!hop || !next || next.x === point.x) return [point];
      return [point, { x: point.x, y: hop.y }, { x: next.x, y: hop.y }];
    }),
  );
}

/** From the right side of a box to its label and back. */
export function loopAt(box: Box, label: Point): Point[] {
  const side = box.x + box.width / 2;
  const [above, below] = [box.y - 5, box.y + 5];
  return [
    { x: side, y: above },
    { x: label.x, y: above },
    { x: label.x, y: below },
    { x: side, y: below },
  ];
}

/** An SVG path through the points, with its corners rounded. */
export function lineThrough(points: Point[]): string {
  const steps = points.map((point, index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    if (!before || !after) return `${before ? "L" : "M"}${point.x} ${point.y}`;
    const towards = (other: Point) => {
      const share = Math.min(0.5, cornerRadius / (Math.hypot(other.x - point.x, other.y - point.y) || 1));
      return `${point.x + (other.x - point.x) * share} ${point.y + (other.y - point.y) * share}`;
    };
    return `L${towards(before)}Q${point.x} ${point.y} ${towards(after)}`;
  });
  return steps.join("");
}
