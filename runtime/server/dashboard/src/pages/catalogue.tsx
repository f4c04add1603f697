import type { Choreography } from "../api/choreography";
import { useOverview, useSagas } from "../api/overview";
import { Card, PageHeader, Tile } from "../components/frames";
import { CountLink, KindLabel } from "../components/labels";
import { Empty } from "../components/states";
import { type Column, Table } from "../components/table";
import { type Counts, countsOf } from "../lib/counts";
import { count, counted } from "../lib/format";
import { choreographyLink, link, runsLink, sagaLink } from "../lib/router";
import type { Tone } from "../lib/tones";

function Outcomes({ good, bad }: { good: number; bad: number }) {
  if (good + bad === 0) return <span class="faint">none yet</span>;
  const share = (100 * good) / (good + bad);
  return (
    <span class="outcomes">
      <span class="bar">
        <span style={{ width: `${share}%` }} />
      </span>
      {Math.floor(share)}%
    </span>
  );
}

type SagaRow = Counts & { saga: string; version: number };

function sagaCount(name: string, field: keyof Counts, tone?: Tone, look = "number"): Column<SagaRow> {
  const href = (saga: string) =>
    tone ? link(["attention"], { view: field, saga }) : runsLink({ saga, status: field });
  return { name, look, cell: (row) => <CountLink number={row[field]} tone={tone} href={href(row.saga)} /> };
}

const sagaColumns: Column<SagaRow>[] = [
  { name: "Name", cell: (row) => row.saga },
  { name: "Version", cell: (row) => <span class="muted">v{row.version}</span>, look: "wide" },
  sagaCount("Unfinished", "unfinished"),
  sagaCount("Stuck", "stuck", "bad"),
  sagaCount("Manual", "manual", "manual"),
  sagaCount("Succeeded", "succeeded", undefined, "number wide"),
  sagaCount("Failed", "failed", undefined, "number wide"),
  { name: "Success rate", cell: (row) => <Outcomes good={row.succeeded} bad={row.failed} />, look: "number wide" },
];

function runCount(
  name: string,
  status: "running" | "overdue" | "failed" | "completed",
  tone?: Tone,
): Column<Choreography> {
  return {
    name,
    look: "number",
    cell: (row) => (
      <CountLink number={row.runs[status]} tone={tone} href={runsLink({ choreography: row.name, status })} />
    ),
  };
}

const choreographyColumns: Column<Choreography>[] = [
  { name: "Name", cell: (row) => row.name },
  { name: "Services", cell: (row) => <span class="muted">{row.services.join(", ")}</span>, look: "text wide" },
  runCount("Running", "running"),
  runCount("Overdue", "overdue", "bad"),
  runCount("Completed", "completed"),
  runCount("Failed", "failed"),
];

export function CataloguePage() {
  const { totals, choreographies } = useOverview();
  const bySaga = Map.groupBy(totals.instances, (head) => head.saga);
  const sagas = useSagas().map(({ saga, version }) => ({ saga, version, ...countsOf(bySaga.get(saga) ?? []) }));
  const all = countsOf(totals.instances);
  const summary = `${counted(sagas.length, "saga")} and ${count(choreographies.length)} ${choreographies.length === 1 ? "choreography" : "choreographies"}`;
  return (
    <>
      <PageHeader title="Workflows" summary={summary} />
      <div class="tiles">
        <Tile
          name="Running sagas"
          value={count(all.running)}
          tone="info"
          href={runsLink({ kind: "saga", status: "running" })}
        />
        <Tile
          name="Compensating"
          value={count(all.compensating)}
          tone="warn"
          href={runsLink({ status: "compensating" })}
        />
        <Tile name="Stuck" value={count(all.stuck)} tone="bad" href={link(["attention"], { view: "stuck" })} />
        <Tile
          name="Manual work"
          value={count(all.manual)}
          tone="manual"
          href={link(["attention"], { view: "manual" })}
        />
        <Tile name="Dead letters" value={count(totals.deadLetters)} tone="bad" href={link(["dead-letters"])} />
      </div>
      <Card title="Sagas" aside={<KindLabel authority="stored" />}>
        {sagas.length > 0 ? (
          <Table columns={sagaColumns} rows={sagas} href={(row) => sagaLink(row.saga)} />
        ) : (
          <Empty icon="saga" title="No sagas yet">
            Add one with <code>skald deploy order.saga</code>.
          </Empty>
        )}
      </Card>
      <Card title="Choreographies" aside={<KindLabel authority="reconstructed" />}>
        {choreographies.length > 0 ? (
          <Table columns={choreographyColumns} rows={choreographies} href={(row) => choreographyLink(row.name)} />
        ) : (
          <Empty icon="choreography" title="No choreographies yet">
            Declare a <code>choreography</code> and deploy it, to follow services that react to each other's events.
          </Empty>
        )}
      </Card>
    </>
  );
}
