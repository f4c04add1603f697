import { Graph, layout } from "@dagrejs/dagre";

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

/** `x` and `y` are its centre. */
export type Box = Point & Size;

export interface Route {
  points: Point[];
  label: Point;
}

export interface Placement extends Size {
  boxes: Map<number, Box>;
  routes: Route[];
}

export interface LayoutNode {
  id: number;
  parent: number | null;
  /** A group has none, and takes the room that its members need. */
  size: Size | null;
}

export interface LayoutEdge {
  from: number;
  to: number;
  lines: string[];
  /** A heavier edge is kept shorter and straighter. */
  weight?: number;
}

export const lineHeight = 15;
const fonts = { title: "600 13px", note: "11px" };
const ruler = document.createElement("canvas").getContext("2d");

export function widthOf(lines: string[], font: keyof typeof fonts): number {
  if (!ruler) return 0;
  ruler.font = `${fonts[font]} ${getComputedStyle(document.body).fontFamily}`;
  return Math.ceil(Math.max(0, ...lines.map((line) => ruler.measureText(line).width)));
}

export function labelSize(lines: string[]): Size {
  return lines.length === 0
    ? { width: 0, height: 0 }
    : { width: widthOf(lines, "note") + 10, height: lines.length * lineHeight + 4 };
}

export function place(nodes: LayoutNode[], edges: LayoutEdge[], rankdir: "TB" | "LR"): Placement {
  const graph = new Graph({ multigraph: true, compound: nodes.some((node) => !node.size) });
  graph.setGraph({ rankdir, nodesep: 32, edgesep: 18, ranksep: 44, marginx: 24, marginy: 24 });
  for (const { id, size } of nodes) graph.setNode(`n${id}`, { ...size });
  for (const { id, parent } of nodes) if (parent !== null) graph.setParent(`n${id}`, `n${parent}`);
  for (const [index, { from, to, lines, weight = 1 }] of edges.entries()) {
    graph.setEdge(`n${from}`, `n${to}`, { ...labelSize(lines), labelpos: "c", weight }, `${index}`);
  }
  layout(graph);
  const routes = edges.map(({ from, to }, index) => {
    const { points, x, y } = graph.edge(`n${from}`, `n${to}`, `${index}`) as Point & { points: Point[] };
    return { points, label: { x, y } };
  });
  const { width, height } = graph.graph() as Size;
  return { width, height, boxes: new Map(nodes.map(({ id }) => [id, graph.node(`n${id}`) as Box])), routes };
}

/** A smooth line that starts and ends at the outer points, and is drawn towards the others. */
export function curveThrough(points: Point[]): string {
  const steps = points.map(({ x, y }, index) => {
    const next = points[index + 1];
    if (index === 0 || !next) return `${index === 0 ? "M" : "L"}${x} ${y}`;
    const before = points[index - 1] ?? next;
    return `L${(before.x + x) / 2} ${(before.y + y) / 2}Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
  });
  return steps.join("");
}
