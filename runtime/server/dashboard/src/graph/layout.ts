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
  /** Where it stands in the source. Its id, if left out. */
  order?: number;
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
const rulers = new Map<string, CanvasRenderingContext2D>();

function rulerFor(font: string): CanvasRenderingContext2D {
  const ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
  ruler.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
  rulers.set(font, ruler);
  return ruler;
}

export function widthOf(lines: string[], font: keyof typeof fonts): number {
  const ruler = rulers.get(fonts[font]) ?? rulerFor(fonts[font]);
  return Math.ceil(Math.max(0, ...lines.map((line) => ruler.measureText(line).width)));
}

export function labelSize(lines: string[]): Size {
  return lines.length === 0
    ? { width: 0, height: 0 }
    : { width: widthOf(lines, "note") + 10, height: lines.length * lineHeight + 4 };
}

/** The edges that close a cycle by leading to something written earlier. These alone point upwards. */
function backEdges(nodes: LayoutNode[], edges: LayoutEdge[]): Set<LayoutEdge> {
  const orders = new Map(nodes.map(({ id, order }) => [id, order ?? id]));
  const leaving = Map.groupBy(edges, (edge) => edge.from);
  const closesCycle = ({ from, to }: LayoutEdge) => {
    const reached = new Set([to]);
    for (const id of reached) for (const edge of leaving.get(id) ?? []) reached.add(edge.to);
    return reached.has(from);
  };
  return new Set(
    edges.filter((edge) => (orders.get(edge.to) ?? 0) < (orders.get(edge.from) ?? 0) && closesCycle(edge)),
  );
}

/** Lays a graph out from top to bottom. */
export function place(nodes: LayoutNode[], edges: LayoutEdge[]): Placement {
  const graph = new Graph({ multigraph: true, compound: nodes.some((node) => !node.size) });
  graph.setGraph({ nodesep: 22, edgesep: 16, ranksep: 50, marginx: 24, marginy: 20 });
  for (const { id, size } of nodes) graph.setNode(`n${id}`, { ...size });
  for (const { id, parent } of nodes) if (parent !== null) graph.setParent(`n${id}`, `n${parent}`);
  const upward = backEdges(nodes, edges);
  const links = edges.map((edge, index) => {
    const [upper, lower] = upward.has(edge) ? [edge.to, edge.from] : [edge.from, edge.to];
    const link = { v: `n${upper}`, w: `n${lower}`, name: `${index}` };
    graph.setEdge(link, { ...labelSize(edge.lines), labelpos: "c", weight: upward.has(edge) ? 1 : (edge.weight ?? 1) });
    return { edge, link };
  });
  layout(graph);

  const boxOf = (id: number) => graph.node(`n${id}`) as Box;
  const courses = links.map(({ edge, link }) => {
    const { points, x, y } = graph.edge(link) as Point & { points: Point[] };
    const waypoints = (upward.has(edge) ? points.toReversed() : points).slice(1, -1);
    return { from: boxOf(edge.from), to: boxOf(edge.to), waypoints, label: { x, y, ...labelSize(edge.lines) } };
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
