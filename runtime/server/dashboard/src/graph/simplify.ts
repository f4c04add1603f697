import type { Graph, GraphEdge } from "../api/types";

const mostArrowsInFull = 20;
const mostArrowsIntoOne = 4;

export const isLarge = (graph: Graph) => graph.edges.length > mostArrowsInFull;

function withParallelsJoined(edges: GraphEdge[]): GraphEdge[] {
  return [...Map.groupBy(edges, ({ from, to, kind }) => `${from} ${to} ${kind}`).values()].map((alike) => ({
    ...(alike[0] as GraphEdge),
    lines: [...new Map(alike.map(({ lines }) => [lines.join(), lines])).values()].flat(),
  }));
}

/** Leads each compensation straight to its target, with no box for its undos. */
export function withoutUndoBoxes({ nodes, edges }: Graph): Graph {
  const undos = new Set(nodes.filter((node) => node.kind === "undo").map((node) => node.id));
  const leaving = Map.groupBy(edges, (edge) => edge.from);
  const bridged = (edge: GraphEdge): GraphEdge[] =>
    (leaving.get(edge.to) ?? []).map(({ to, kind, lines }) => ({
      ...edge,
      to,
      kind,
      lines: kind === "undoFailed" ? lines : edge.lines,
    }));
  return {
    nodes: nodes.filter((node) => !undos.has(node.id)),
    edges: withParallelsJoined(
      edges.flatMap((edge) => (undos.has(edge.from) ? [] : undos.has(edge.to) ? bridged(edge) : [edge])),
    ),
  };
}

/**
 * Where many arrows meet, as at the failure that every timeout leads to, each becomes a line in the box that it
 * leaves. The last one stays, to give the target its place, and so do those that are `kept`.
 */
export function withFoldedExits({ nodes, edges }: Graph, kept: ReadonlySet<GraphEdge>): Graph {
  const crowds = [...Map.groupBy(edges, (edge) => edge.to).values()].filter((some) => some.length > mostArrowsIntoOne);
  const starts = new Set(nodes.filter((node) => node.kind === "start").map((node) => node.id));
  const folded = new Set(
    crowds.flatMap((crowd) => {
      const anchor = crowd.some((edge) => kept.has(edge)) ? undefined : crowd.at(-1);
      return crowd.filter((edge) => edge !== anchor && !kept.has(edge) && !starts.has(edge.from));
    }),
  );
  const titles = new Map(nodes.map((node) => [node.id, node.title]));
  const exits = Map.groupBy(
    [...folded].sort((a, b) => a.kind.localeCompare(b.kind)),
    (edge) => edge.from,
  );
  const lineFor = ({ lines, kind, to }: GraphEdge) =>
    `${lines.join(", ")} → ${kind === "rollback" ? "undo, " : ""}${titles.get(to)}`;
  return {
    nodes: nodes.map((node) => ({ ...node, lines: [...node.lines, ...new Set(exits.get(node.id)?.map(lineFor))] })),
    edges: edges.filter((edge) => !folded.has(edge)),
  };
}
