import type { ComponentChild } from "preact";
import { Empty } from "../components/states";
import type { Route } from "../lib/router";
import { AttentionPage } from "../pages/attention";
import { CataloguePage } from "../pages/catalogue";
import { ChoreographyPage } from "../pages/choreography/choreography";
import { RunPage } from "../pages/choreography/run";
import { DeadLettersPage } from "../pages/dead_letters/groups";
import { LetterPage } from "../pages/dead_letters/letter";
import { InstancePage } from "../pages/instance/instance";
import { MetricsPage } from "../pages/metrics";
import { RunsPage } from "../pages/runs/runs";
import { SagaPage } from "../pages/saga/saga";

/** Every second segment of a path is a name, and stands here as `*`. */
const pages = new Map<string, (name: string, inner: string) => ComponentChild>([
  ["", () => <CataloguePage />],
  ["runs", () => <RunsPage />],
  ["attention", () => <AttentionPage />],
  ["dead-letters", () => <DeadLettersPage />],
  ["dead-letters/*", (id) => <LetterPage id={id} />],
  ["metrics", () => <MetricsPage />],
  ["sagas/*", (name) => <SagaPage name={name} />],
  ["sagas/*/instances/*", (saga, key) => <InstancePage address={{ saga, key }} />],
  ["choreographies/*", (name) => <ChoreographyPage name={name} />],
  ["choreographies/*/runs/*", (name, id) => <RunPage name={name} id={id} />],
]);

export function pageAt({ segments }: Route): ComponentChild {
  const page = pages.get(segments.map((segment, index) => (index % 2 ? "*" : segment)).join("/"));
  return (
    page?.(segments[1] ?? "", segments[3] ?? "") ?? (
      <Empty icon="search" title="There is no such page">
        Check the link, or start from the <a href="#/">workflows</a>.
      </Empty>
    )
  );
}
