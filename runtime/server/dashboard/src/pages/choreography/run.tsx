import type { Finding, Run } from "../../api/choreography";
import { api } from "../../api/client";
import { useLive } from "../../api/live";
import { Card, Facts, PageHeader } from "../../components/frames";
import { Badge, KindLabel, Prose, StatusBadge, Time } from "../../components/labels";
import { Loaded } from "../../components/states";
import { type Column, Table } from "../../components/table";
import { Swimlanes } from "../../graph/swimlanes";
import { duration, words } from "../../lib/format";
import { choreographyLink, runsLink } from "../../lib/router";
import { toneOf } from "../../lib/tones";
import { Steps } from "./steps";

const findingColumns: Column<Finding>[] = [
  { name: "Kind", cell: ({ kind, severity }) => <Badge tone={toneOf(severity)}>{words(kind)}</Badge> },
  { name: "What was seen", cell: ({ text }) => <Prose text={text} />, look: "text" },
];

function Details({ run }: { run: Run }) {
  const facts = {
    "Observed outcome": run.outcome ?? "None yet",
    Started: <Time at={run.startedAt} />,
    "Latest evidence": <Time at={run.updatedAt} />,
    Duration: duration(run.durationMs),
    Due: run.dueAt && <Time at={run.dueAt} />,
    Trace: run.traceId && (
      <a class="mono" href={runsLink({ q: run.traceId })}>
        {run.traceId}
      </a>
    ),
  };
  return (
    <>
      <Facts facts={facts} />
      <div class="lanes">
        <Card>
          <Swimlanes run={run} />
        </Card>
      </div>
      {run.findings.length > 0 && (
        <Card title="Findings">
          <Table columns={findingColumns} rows={run.findings} />
        </Card>
      )}
      <Card title="Steps" aside="Causes before their effects">
        <Steps steps={run.steps} />
      </Card>
    </>
  );
}

export function RunPage({ name, id }: { name: string; id: string }) {
  const live = useLive<Run>(api(["choreographies", name, "runs", id]));
  const run = live.data;
  return (
    <>
      <PageHeader
        title={run?.key ?? id}
        trail={[
          ["Workflows", "#/"],
          [name, choreographyLink(name)],
        ]}
        labels={
          run && (
            <>
              <StatusBadge status={run.status} reconstructed />
              <KindLabel authority="reconstructed" />
            </>
          )
        }
        summary="Pieced together from what the services reported. Skald holds no state for this run."
      />
      <Loaded live={live}>{(loaded) => <Details run={loaded} />}</Loaded>
    </>
  );
}
