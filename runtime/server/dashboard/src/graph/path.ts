import type { Graph, GraphEdge, GraphNode, HistoryItem, Instance } from "../api/types";

export interface Path {
  edges: Set<GraphEdge>;
  visited: Set<number>;
  current?: number;
}

export const isState = (node: GraphNode) => !["start", "undo", "any", "group"].includes(node.kind);

export function stateNamed(graph: Graph, name: string | null | undefined): GraphNode | undefined {
  return graph.nodes.find((node) => node.title === name && isState(node));
}

/** 0 if the arrow names the message, and more the less likely it is that the message took it. */
function doubtThat(message: string, edge: GraphEdge): number {
  const label = edge.lines.join(" ");
  if (message === "timeout" || message === "tick") return /\b(after|at|every) /.test(label) ? 0 : 10;
  if (message === "deadline") return label.includes(" missed") ? 0 : 10;
  if (edge.kind === "timeout") return Infinity;
  const name = message === "Fault" ? "fault" : message.split(/[.:/]/).at(-1);
  if (label.split(/[^\p{L}\p{N}_]+/u).some((word) => word === name)) return 0;
  return /^$|\b(done|settled|when)\b/.test(label) ? 5 : 10;
}

/** The history names only the states that an instance rested in. This finds the arrows between two of them. */
class Router {
  readonly #nodes: Map<number, GraphNode>;
  readonly #leaving: Map<number, GraphEdge[]>;

  constructor(readonly graph: Graph) {
    this.#nodes = new Map(graph.nodes.map((node) => [node.id, node]));
    this.#leaving = Map.groupBy(graph.edges, (edge) => edge.from);
  }

  /** Its own, and those that it inherits from the states around it. */
  arrowsFrom(node: GraphNode): GraphEdge[] {
    const own = this.#leaving.get(node.id) ?? [];
    if (node.kind !== "state" && node.kind !== "manual") return own;
    const around = new Set<number | null>();
    for (let id = node.parent; id !== null; id = this.#nodes.get(id)?.parent ?? null) around.add(id);
    const shared = this.graph.nodes.filter((other) => other.kind === "any" && around.has(other.parent));
    return [...own, ...shared.flatMap((other) => this.#leaving.get(other.id) ?? [])];
  }

  /** The cheapest route: best is one that starts with the message and passes no state that could have waited. */
  route(from: GraphNode, to: GraphNode, message: string): GraphEdge[] {
    const open = this.arrowsFrom(from).map((edge) => ({ edges: [edge], cost: doubtThat(message, edge) }));
    const reached = new Set<GraphNode>();
    for (let best = takeCheapest(open); best && best.cost < Infinity; best = takeCheapest(open)) {
      const node = this.#nodes.get(best.edges.at(-1)?.to ?? -1);
      if (node === to) return best.edges;
      if (!node || reached.has(node)) continue;
      reached.add(node);
      const cost = best.cost + (node.kind === "choice" || node.kind === "undo" ? 1 : 20);
      for (const edge of this.arrowsFrom(node)) open.push({ edges: [...best.edges, edge], cost });
    }
    return [];
  }
}

function takeCheapest<Item extends { cost: number }>(items: Item[]): Item | undefined {
  return items.sort((a, b) => a.cost - b.cost).shift();
}

/** What an operator or a migration does follows no arrow. */
const isByHand = (message: string) => /^(operator (move|compensate)|migrat)/.test(message);

/** A reusable key has the steps of all its runs in one history. */
export function latestRun(history: HistoryItem[]): HistoryItem[] {
  return history.slice(
    Math.max(
      0,
      history.findLastIndex(({ from, outcome }) => !from && outcome === "applied"),
    ),
  );
}

export function pathOf(graph: Graph, history: HistoryItem[], instance: Instance): Path {
  const router = new Router(graph);
  const start = graph.nodes.find((node) => node.kind === "start");
  const path: Path = { edges: new Set(), visited: new Set(), current: stateNamed(graph, instance.state)?.id };
  const take = (edges: GraphEdge[]) => {
    for (const edge of edges) {
      path.edges.add(edge);
      path.visited.add(edge.from).add(edge.to);
    }
  };

  // A compensation reaches its target with the last answer, long after the message that chose the arrow.
  let compensatingFor: string | undefined;
  for (const { from, to, message, status, outcome } of latestRun(history)) {
    const [source, target] = [from ? stateNamed(graph, from) : start, stateNamed(graph, to)];
    if (outcome !== "applied" || !source || !target) continue;
    path.visited.add(target.id);
    const cause = compensatingFor ?? message;
    if (source !== target && !isByHand(cause)) take(router.route(source, target, cause));
    if (source === target && status === "running") {
      take(router.arrowsFrom(source).filter((edge) => edge.to === source.id && doubtThat(message, edge) === 0));
    }
    if (source !== target || status === "running") compensatingFor = undefined;
    if (status === "compensating") compensatingFor ??= message;
  }

  const [left, goal] = [stateNamed(graph, instance.state), stateNamed(graph, instance.compensatingTo)];
  if (left && goal && compensatingFor && !isByHand(compensatingFor)) {
    const soFar = router.route(left, goal, compensatingFor).slice(0, -1);
    take(soFar);
    path.current = soFar.at(-1)?.to ?? left.id;
  }
  return path;
}
