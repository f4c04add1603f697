import { useState } from "preact/hooks";
import type { Slice } from "../api/types";
import { Key } from "../graph/shapes";
import { duration } from "../lib/format";
import type { Tone } from "../lib/tones";
import { Card } from "./frames";

export interface Series {
  name: string;
  tone: Tone;
  /** With none, the line has a gap. */
  value: (slice: Slice) => number | undefined;
}

interface ChartProps {
  title: string;
  slices: Slice[];
  series: Series[];
  /** The values are milliseconds, unless this says how to write them. */
  format?: (value: number) => string;
}

const timeUnits = [86_400_000, 3_600_000, 60_000];

/** The least of 1, 2, 4, 6, 10, 20 and so on that is not below the value. */
function roundedUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 4, 6].find((step) => step * power >= value) ?? 10);
}

/** In a square of 100 by 100. Each stretch starts with a dot, so that a lone value shows. */
function lineOf(values: (number | undefined)[], top: number): string {
  const steps = values.map((value, index) => {
    if (value === undefined) return "";
    const point = `${(100 * index) / (values.length - 1)} ${100 - (100 * value) / top}`;
    return values[index - 1] === undefined ? `M${point}h0` : `L${point}`;
  });
  return steps.join("");
}

const clockOf = (slice?: Slice) => slice && new Date(slice.end).toLocaleTimeString("en", { hourCycle: "h23" });

export function Chart({ title, slices, series, format: given }: ChartProps) {
  const [pointed, setPointed] = useState<number>();
  if (slices.length < 2) {
    return (
      <Card title={title}>
        <p class="blank">The server has only just started. The first points come within ten seconds.</p>
      </Card>
    );
  }
  const format = given ?? duration;
  const peak = Math.max(...series.flatMap(({ value }) => slices.map((slice) => value(slice) ?? 0))) || 1;
  const unit = given ? 1 : (timeUnits.find((size) => peak >= size) ?? 1);
  const top = unit * roundedUp(peak / unit);
  const index = Math.round((pointed ?? 1) * (slices.length - 1));
  const shown = slices[index] as Slice;
  const point = (event: PointerEvent) => {
    const { left, width } = (event.currentTarget as Element).getBoundingClientRect();
    setPointed(Math.min(1, Math.max(0, (event.clientX - left) / width)));
  };
  return (
    <Card title={title} aside={pointed !== undefined && clockOf(shown)}>
      <div class="chart">
        <div class="legend">
          {series.map(({ name, tone, value }) => {
            const number = value(shown);
            return (
              <Key key={name} look={`dot ${tone}`}>{`${name} ${number === undefined ? "–" : format(number)}`}</Key>
            );
          })}
        </div>
        <div class="scale">
          <span>{format(top)}</span>
          <span>{format(top / 2)}</span>
          <span>0</span>
        </div>
        <svg
          role="img"
          aria-label={title}
          viewBox="0 0 100 100"
          preserveAspectRatio="none"
          onPointerMove={point}
          onPointerLeave={() => setPointed(undefined)}
        >
          <path class="rule" d="M0 0H100M0 50H100M0 100H100" />
          {pointed !== undefined && <path class="rule" d={`M${(100 * index) / (slices.length - 1)} 0V100`} />}
          {series.map(({ name, tone, value }) => (
            <path key={name} class={tone} d={lineOf(slices.map(value), top)} />
          ))}
        </svg>
        <div class="times">
          <span>{clockOf(slices[0])}</span>
          <span>{clockOf(slices.at(-1))}</span>
        </div>
      </div>
    </Card>
  );
}
