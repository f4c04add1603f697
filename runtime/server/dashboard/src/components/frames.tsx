import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { classes } from "../lib/format";
import type { Tone } from "../lib/tones";
import { Icon } from "./icon";

interface HeaderProps {
  title: string;
  /** The pages above this one, each as its name and link. */
  trail?: [string, string][];
  labels?: ComponentChildren;
  summary?: ComponentChildren;
  children?: ComponentChildren;
}

export function PageHeader({ title, trail, labels, summary, children }: HeaderProps) {
  useEffect(() => {
    document.title = `${title} · Skald`;
  }, [title]);
  return (
    <header class="page-header">
      <div class="heading">
        {trail && (
          <nav class="trail" aria-label="Breadcrumb">
            {trail.map(([name, href]) => (
              <a key={href} href={href}>
                {name}
              </a>
            ))}
          </nav>
        )}
        <div class="row">
          <h1>{title}</h1>
          {labels}
        </div>
        {summary && <p class="muted">{summary}</p>}
      </div>
      {children && <div class="row">{children}</div>}
    </header>
  );
}

interface CardProps {
  title?: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Card({ title, aside, children }: CardProps) {
  return (
    <section class="card" aria-label={title}>
      {title && (
        <header>
          <h2>{title}</h2>
          {aside && <div class="row muted">{aside}</div>}
        </header>
      )}
      {children}
    </section>
  );
}

export interface Tab {
  name: string;
  href: string;
  isOpen: boolean;
  count?: string;
}

export function Tabs({ tabs }: { tabs: Tab[] }) {
  return (
    <nav class="tabs" aria-label="Views">
      {tabs.map(({ name, href, isOpen, count }) => (
        <a key={name} href={href} aria-current={isOpen ? "page" : undefined}>
          {name}
          {count && <span class="badge neutral">{count}</span>}
        </a>
      ))}
    </nav>
  );
}

interface TileProps {
  name: string;
  value: string;
  tone?: Tone;
  note?: string;
  href?: string;
}

export function Tile({ name, value, tone, note, href }: TileProps) {
  const Tag = href ? "a" : "div";
  return (
    <Tag class={classes("tile", value === "0" ? "neutral" : tone)} href={href}>
      <span class="name">{name}</span>
      <strong>{value}</strong>
      {note && <span class="note">{note}</span>}
    </Tag>
  );
}

export function Facts({ facts }: { facts: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts card">
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function Notice({ tone, title, children }: { tone: Tone; title?: string; children: ComponentChildren }) {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "note"}>
      <Icon name={tone === "bad" || tone === "warn" ? "alert" : "info"} />
      <div>
        {title && <strong>{title}</strong>}
        <p>{children}</p>
      </div>
    </div>
  );
}
