import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Graph, GraphEdge, GraphNode } from "../api/types";
import { asOptions, Select } from "../components/fields";
import { classes } from "../lib/format";
import { go } from "../lib/router";
import type { Tone } from "../lib/tones";
import { Canvas } from "./canvas";
import { type Box, place } from "./layout";
import { isState, type Path, stateNamed } from "./path";
import { Arrow, ArrowLabel, cardSize, Frame, FrameTitle, Key, NodeCard, type Pill, Pills } from "./shapes";
import { isLarge, withFoldedExits, withoutUndoBoxes } from "./simplify";

export interface Decoration {
  counts: Pill[];
  signs: Pill[];
  href: string;
}

interface StateGraphProps {
  graph: Graph;
  selected?: string;
  decorate?: (state: string) => Decoration;
  /** The way that one instance took through the graph as it is drawn. */
  trace?: (drawn: Graph) => Path;
  tone?: Tone;
  legend: ComponentChildren;
}

const isFinal = (node: GraphNode) => node.kind === "success" || node.kind === "failure";
const notesOf = (node: GraphNode) => node.lines.filter((line) => line !== "(success)" && line !== "(failure)");

function layOut({ nodes, edges }: Graph) {
  const sizeOf = (node: GraphNode) =>
    node.kind === "start" ? { width: 18, height: 18 } : cardSize(node.title, notesOf(node));
  const shapes = nodes.slice(1).map((node) => ({
    id: node.id,
    parent: node.parent || null,
    order: node.kind === "undo" ? (edges.findLast((edge) => edge.to === node.id)?.from ?? 0) + 0.5 : node.id,
    size: node.kind === "group" ? null : sizeOf(node),
  }));
  const failures = new Set(nodes.filter((node) => node.kind === "failure" || node.kind === "undo").map(({ id }) => id));
  const weighed = edges.map((edge) => ({ ...edge, weight: edge.kind === "move" && !failures.has(edge.to) ? 8 : 1 }));
  return place(shapes, weighed);
}

function StateNode({ node, box, look, extra }: { node: GraphNode; box: Box; look: string; extra?: Decoration }) {
  if (node.kind === "start") return <circle class="start" cx={box.x} cy={box.y} r={box.width / 2} />;
  const card = (
    <NodeCard
      box={box}
      look={`is-${node.kind} ${look}`}
      title={node.title}
      lines={notesOf(node)}
      isRound={isFinal(node)}
    >
      <Pills pills={extra?.counts ?? []} box={box} corner="right" />
      <Pills pills={extra?.signs ?? []} box={box} corner="left" />
    </NodeCard>
  );
  return extra ? <a href={extra.href}>{card}</a> : card;
}

export function StateGraph({ graph, selected, decorate, trace, tone, legend }: StateGraphProps) {
  const [showsAll, setShowsAll] = useState(false);
  const isFolded = isLarge(graph) && !showsAll;
  const whole = useMemo(() => (isFolded ? withoutUndoBoxes(graph) : graph), [graph, isFolded]);
  const path = trace?.(whole);
  const drawn = isFolded ? withFoldedExits(whole, path?.edges ?? new Set()) : whole;
  const outline = drawn.edges.map((edge) => `${edge.from}>${edge.to}`).join();
  const placed = useMemo(() => layOut(drawn), [whole, outline]);

  const chosen = stateNamed(drawn, selected)?.id;
  const boxed = drawn.nodes.flatMap((node) => {
    const box = placed.boxes.get(node.id);
    return box ? [{ node, box }] : [];
  });
  const frames = boxed.filter(({ node }) => node.kind === "group");
  const lookOfNode = ({ id }: GraphNode) =>
    classes(
      id === chosen && "selected",
      path && (id === path.current ? `current ${tone}` : path.visited.has(id) ? "visited" : "dim"),
    );
  const lookOfEdge = (edge: GraphEdge) =>
    classes(
      `is-${edge.kind}`,
      (edge.from === chosen || edge.to === chosen) && "taken",
      path && (path.edges.has(edge) ? "taken" : "dim"),
    );
  const arrows = drawn.edges.flatMap((edge, index) => {
    const route = placed.routes[index];
    return route ? [{ route, lines: edge.lines, look: lookOfEdge(edge) }] : [];
  });
  const start = drawn.nodes.find((node) => node.kind === "start")?.id;

  return (
    <Canvas
      name="State graph"
      size={placed}
      focus={placed.boxes.get(chosen ?? path?.current ?? start ?? -1)}
      tools={
        isLarge(graph) && (
          <>
            {" "}
            {decorate && (
              <Select
                name="Find a state"
                value={selected}
                options={[["", "Find a state…"], ...asOptions(graph.nodes.filter(isState).map((node) => node.title))]}
                onChange={(state) => go(decorate(state).href)}
              />
            )}
            <label class="row">
              <input type="checkbox" checked={showsAll} onChange={() => setShowsAll(!showsAll)} />
              Draw every arrow
            </label>
          </>
        )
      }
      legend={
        <>
          {legend}
          <Key look="line dashed">Timeout</Key>
          <Key look="line warn">Undo</Key>
        </>
      }
    >
      {frames.map(({ node, box }) => (
        <Frame key={node.id} box={box} />
      ))}
      {arrows.map((arrow, index) => (
        <Arrow key={index} {...arrow} />
      ))}
      {arrows.map((arrow, index) => (
        <ArrowLabel key={index} {...arrow} />
      ))}
      {frames.map(({ node, box }) => (
        <FrameTitle key={node.id} box={box} title={node.title} />
      ))}
      {boxed
        .filter(({ node }) => node.kind !== "group")
        .map(({ node, box }) => (
          <StateNode
            key={node.id}
            node={node}
            box={box}
            look={lookOfNode(node)}
            extra={isState(node) ? decorate?.(node.title) : undefined}
          />
        ))}
    </Canvas>
  );
}
