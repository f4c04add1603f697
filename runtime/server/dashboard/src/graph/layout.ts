import { Graph, layout } from "@dagrejs/dagre";
import { cornersOf, loopAt } from "./routing";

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

/** Lays a graph out from top to bottom. */
export function place(nodes: LayoutNode[], edges: LayoutEdge[]): Placement {
  const graph = new Graph({ multigraph: true, compound: nodes.some((node) => !node.size) });
  graph.setGraph({ nodesep: 22, edgesep: 16, ranksep: 50, marginx: 24, marginy: 20 });
  for (const { id, size } of nodes) graph.setNode(`n${id}`, { ...size });
  for (const { id, parent } of nodes) if (parent !== null) graph.setParent(`n${id}`, `n${parent}`);
  for (const [index, { from, to, lines, weight = 1 }] of edges.entries()) {
    graph.setEdge(`n${from}`, `n${to}`, { ...labelSize(lines), labelpos: "c", weight }, `${index}`);
  }
  layout(graph);

  const boxOf = (id: number) => graph.node(`n${id}`) as Box;
  const courses = edges.map(({ from, to, lines }, index) => {
    const { points, x, y } = graph.edge(`n${from}`, `n${to}`, `${index}`) as Point & { points: Point[] };
    return { from: boxOf(from), to: boxOf(to), waypoints: points.slice(1, -1), label: { x, y, ...labelSize(lines) } };
  });
  const crossing = courses.filter(({ from, to }) => from !== to);
  const solids = [
    ...nodes.filter(({ size }) => size).map(({ id }) => boxOf(id)),
    ...crossing.map(({ label }) => label),
  ];
  const corners = cornersOf(crossing, solids);
  const routes = courses.map((course) => ({
    points: corners[crossing.indexOf(course)] ?? loopAt(course.from, course.label),
    label: course.label,
  }));
  const { width, height } = graph.graph() as Size;
  return { width, height, boxes: new Map(nodes.map(({ id }) => [id, boxOf(id)])), routes };
}
