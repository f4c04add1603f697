import type { ComponentChildren } from "preact";
import { count, relative, words } from "../lib/format";
import { type Tone, toneOf } from "../lib/tones";
import { Icon } from "./icon";

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ComponentChildren }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

/** A status that was pieced together from observations is outlined, never filled like a stored one. */
export function StatusBadge({ status, reconstructed }: { status: string; reconstructed?: boolean }) {
  return (
    <span
      class={`badge status ${toneOf(status)} ${reconstructed ? "reconstructed" : ""}`}
      title={reconstructed ? "Reconstructed from observations" : undefined}
    >
      {words(status)}
    </span>
  );
}

const authorities = {
  stored: ["saga", "stored state", "Skald runs this, and shows what it has committed."],
  declared: ["choreography", "declared", "This is what the source says should happen. Skald does not run it."],
  reconstructed: ["choreography", "reconstructed", "Pieced together from what services reported. It may have gaps."],
} as const;

export type Authority = keyof typeof authorities;

export function KindLabel({ authority }: { authority: Authority }) {
  const [kind, text, meaning] = authorities[authority];
  return (
    <span class="kind" title={meaning}>
      <Icon name={kind} />
      {words(kind)} <span class="authority">· {text}</span>
    </span>
  );
}

export function Time({ at }: { at: string | null | undefined }) {
  if (!at) return <Nothing />;
  return (
    <time dateTime={at} title={at}>
      {relative(at)}
    </time>
  );
}

export function Nothing() {
  return <span class="faint">–</span>;
}

export function CountLink({ number, href, tone }: { number: number; href: string; tone?: Tone }) {
  if (number === 0) return <span class="faint">0</span>;
  return (
    <a class={tone ? `badge ${tone}` : "quiet"} href={href}>
      {count(number)}
    </a>
  );
}

/** The server's messages put names between backticks. */
export function Prose({ text }: { text: string }) {
  return <>{text.split(/`([^`]*)`/).map((part, index) => (index % 2 ? <code key={part}>{part}</code> : part))}</>;
}
