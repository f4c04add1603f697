import { useMemo } from "preact/hooks";
import type { Choreography, Reaction } from "../api/choreography";
import { Canvas } from "./canvas";
import { type LayoutEdge, type LayoutNode, place } from "./layout";
import { Arrow, ArrowLabel, cardSize, Frame, FrameTitle, Key, NodeCard } from "./shapes";

interface MapNode extends LayoutNode {
  title: string;
  lines: string[];
  look: string;
}

type MapEdge = LayoutEdge & { look: string };

function notesOn({ emits, mode, verb, within, optional }: Reaction): string[] {
  const outcome = emits.length > 1 ? `${verb} ${mode === "oneOf" ? "one" : "all"} of ${emits.length}` : "";
  return [outcome, within ? `within ${within}` : "", optional ? "optional" : ""].filter(Boolean);
}

/** A reaction is a box in the frame of its service, and a message is an arrow. */
function mapOf({ services, reactions, starts, ends }: Choreography) {
  const nodes: MapNode[] = services.map((title, id) => ({ id, title, parent: null, size: null, lines: [], look: "" }));
  const add = (title: string, look: string, lines: string[] = [], parent: number | null = null) =>
    nodes.push({ id: nodes.length, title, look, lines, parent, size: cardSize(title, lines) }) - 1;

  const boxes = reactions.map((reaction) => {
    const look = reaction.optional ? "is-any" : "is-state";
    const id = add(`on ${reaction.on.join(", ")}`, look, notesOn(reaction), services.indexOf(reaction.service));
    return { ...reaction, id };
  });
  const origins = starts.map((message) => ({ id: add(message, "is-origin"), emits: [message] }));
  const goals = new Map(ends.map((message) => [message, add(message, "is-end")]));

  const edges: MapEdge[] = [];
  const connect = (from: number, message: string, isNamed: boolean) => {
    for (const { id, optional } of boxes.filter((box) => box.on.includes(message))) {
      edges.push({ from, to: id, lines: isNamed ? [] : [message], look: optional ? "is-timeout" : "" });
    }
  };
  for (const { id, emits } of origins) for (const message of emits) connect(id, message, true);
  for (const [message, id] of goals) connect(id, message, true);
  for (const { id, emits } of boxes) {
    for (const message of emits) {
      const goal = goals.get(message);
      if (goal === undefined) connect(id, message, false);
      else edges.push({ from: id, to: goal, lines: [], look: "" });
    }
  }
  return { nodes, edges, placed: place(nodes, edges) };
}

export function ReactionMap({ choreography }: { choreography: Choreography }) {
  const declaration = JSON.stringify({ ...choreography, runs: null });
  const { nodes, edges, placed } = useMemo(() => mapOf(choreography), [declaration]);
  const boxed = nodes.flatMap((node) => {
    const box = placed.boxes.get(node.id);
    return box ? [{ ...node, box }] : [];
  });
  const frames = boxed.filter((node) => !node.size);
  const arrows = placed.routes.map((route, index) => ({ route, lines: [], look: "", ...edges[index] }));
  return (
    <Canvas
      name="Map of reactions"
      size={placed}
      focus={boxed.find((node) => node.look === "is-origin")?.box}
      legend={
        <>
          <Key look="line">Message</Key>
          <Key look="line dashed">To an optional reaction</Key>
          <Key look="dot info">Ends a run</Key>
        </>
      }
    >
      {frames.map(({ id, box }) => (
        <Frame key={id} box={box} />
      ))}
      {arrows.map((arrow, index) => (
        <Arrow key={index} {...arrow} />
      ))}
      {arrows.map((arrow, index) => (
        <ArrowLabel key={index} {...arrow} />
      ))}
      {frames.map(({ id, box, title }) => (
        <FrameTitle key={id} box={box} title={title} />
      ))}
      {boxed
        .filter((node) => node.size)
        .map((node) => (
          <NodeCard key={node.id} {...node} isRound={node.parent === null} />
        ))}
    </Canvas>
  );
}
