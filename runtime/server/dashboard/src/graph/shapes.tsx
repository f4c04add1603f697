import type { ComponentChildren } from "preact";
import { type IconName, iconPaths } from "../components/icon";
import type { Tone } from "../lib/tones";
import { type Box, labelSize, lineHeight, type Point, type Route, type Size, widthOf } from "./layout";
import { lineThrough } from "./routing";

export const cornerOf = ({ x, y, width, height }: Box) => `translate(${x - width / 2} ${y - height / 2})`;

function Lines({ lines, x, y }: Point & { lines: string[] }) {
  return lines.map((line, index) => (
    <text key={index} class="note" x={x} y={y + index * lineHeight}>
      {line}
    </text>
  ));
}

export function cardSize(title: string, lines: string[]): Size {
  return {
    width: Math.max(112, widthOf([title], "title") + 32, widthOf(lines, "note") + 28),
    height: 38 + lines.length * lineHeight,
  };
}

interface NodeProps {
  box: Box;
  look: string;
  title: string;
  lines?: string[];
  isRound?: boolean;
  children?: ComponentChildren;
}

export function NodeCard({ box, look, title, lines = [], isRound, children }: NodeProps) {
  return (
    <g class={`node ${look}`} transform={cornerOf(box)} data-name={title}>
      <rect width={box.width} height={box.height} rx={isRound ? 19 : 8} />
      <text class="title" x={box.width / 2} y={23.5}>
        {title}
      </text>
      <Lines lines={lines} x={box.width / 2} y={39} />
      {children}
    </g>
  );
}

export function Frame({ box }: { box: Box }) {
  return <rect class="frame" transform={cornerOf(box)} width={box.width} height={box.height} rx={12} />;
}

/** Apart from its frame, so that it can be drawn over the arrows. */
export function FrameTitle({ box, title }: { box: Box; title: string }) {
  return (
    <text class="frame-title" transform={cornerOf(box)} x={12} y={16}>
      {title}
    </text>
  );
}

export function Arrow({ route, look }: { route: Route; look: string }) {
  return <path class={`edge ${look}`} d={lineThrough(route.points)} marker-end="url(#arrow)" />;
}

export function ArrowLabel({ route, lines, look }: { route: Route; lines: string[]; look: string }) {
  if (lines.length === 0) return null;
  const box = { ...route.label, ...labelSize(lines) };
  return (
    <g class={`edge-label ${look}`} transform={cornerOf(box)}>
      <rect width={box.width} height={box.height} rx={4} />
      <Lines lines={lines} x={box.width / 2} y={13.5} />
    </g>
  );
}

export interface Pill {
  text: string;
  tone: Tone;
  meaning: string;
  icon?: IconName;
}

/** A row of them on the top edge of a box, from one of its corners inwards. */
export function Pills({ pills, box, corner }: { pills: Pill[]; box: Size; corner: "left" | "right" }) {
  let taken = -12;
  return pills.map(({ text, tone, meaning, icon }) => {
    const indent = icon ? 12 : 0;
    const width = Math.max(20, widthOf([text], "note") + 14) + indent;
    const x = corner === "left" ? taken : box.width - taken - width;
    taken += width + 2;
    return (
      <g key={meaning} class={`pill ${tone}`} transform={`translate(${x} -11)`}>
        <title>{meaning}</title>
        <rect width={width} height={18} rx={9} />
        {icon && <path d={iconPaths[icon]} transform="translate(4 3) scale(.5)" />}
        <text x={(width + indent) / 2} y={13}>
          {text}
        </text>
      </g>
    );
  });
}

export function Key({ look, children }: { look: string; children: string }) {
  return <span class={`key ${look}`}>{children}</span>;
}
