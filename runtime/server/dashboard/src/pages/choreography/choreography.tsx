import { type Choreography, type Reaction, runStatuses } from "../../api/choreography";
import { useOverview } from "../../api/overview";
import { Card, PageHeader, Tile } from "../../components/frames";
import { Badge, CountLink, KindLabel, Nothing } from "../../components/labels";
import { Empty } from "../../components/states";
import { type Column, Table } from "../../components/table";
import { ReactionMap } from "../../graph/reaction_map";
import { count, words } from "../../lib/format";
import { runsLink } from "../../lib/router";
import { toneOf } from "../../lib/tones";
import { RunList } from "../runs/run_list";

const reactionColumns: Column<Reaction>[] = [
  {
    name: "Service",
    cell: ({ service, optional }) => (
      <>
        <b>{service}</b> {optional && <Badge>optional</Badge>}
      </>
    ),
  },
  { name: "On", cell: ({ on }) => on.join(", "), look: "text" },
  {
    name: "Emits",
    cell: ({ emits, mode }) => emits.join(mode === "oneOf" ? " or " : " and ") || <Nothing />,
    look: "text",
  },
  { name: "Within", cell: ({ within }) => within ?? <Nothing />, look: "number" },
];

function Findings({ choreography: { name, runs } }: { choreography: Choreography }) {
  const found = Object.entries(runs.findings).filter(([, number]) => number > 0);
  if (found.length === 0) return <p class="blank">No run departs from the declaration.</p>;
  const href = ([finding]: [string, number]) => runsLink({ choreography: name, finding });
  const columns: Column<[string, number]>[] = [
    { name: "Finding", cell: ([finding]) => words(finding) },
    {
      name: "Runs",
      cell: (row) => <CountLink number={row[1]} tone={toneOf(row[0])} href={href(row)} />,
      look: "number",
    },
  ];
  return <Table columns={columns} rows={found} href={href} />;
}

export function ChoreographyPage({ name }: { name: string }) {
  const choreography = useOverview().choreographies.find((each) => each.name === name);
  if (!choreography) {
    return (
      <Empty icon="search" title={`There is no choreography ${name}`}>
        See the <a href="#/">workflows</a> that this server has.
      </Empty>
    );
  }
  const byService = choreography.services.flatMap((service) =>
    choreography.reactions.filter((each) => each.service === service),
  );
  return (
    <>
      <PageHeader
        title={name}
        trail={[["Workflows", "#/"]]}
        labels={<KindLabel authority="declared" />}
        summary={choreography.doc}
      />
      <div class="tiles">
        {runStatuses.map((status) => (
          <Tile
            key={status}
            name={words(status)}
            value={count(choreography.runs[status])}
            tone={toneOf(status)}
            note="reconstructed"
            href={runsLink({ choreography: name, status })}
          />
        ))}
      </div>
      <div class="split">
        <div class="stack">
          <Card>
            <ReactionMap choreography={choreography} />
          </Card>
          <Card title="Reactions" aside="As declared">
            <Table columns={reactionColumns} rows={byService} />
          </Card>
        </div>
        <div class="stack">
          <Card title="Findings" aside="Reconstructed">
            <Findings choreography={choreography} />
          </Card>
          <Card title="Latest runs" aside="Reconstructed">
            <div class="bounded">
              <RunList
                filter={{ choreography: name }}
                without={["Workflow", "Kind", "State or outcome", "Took"]}
                empty={
                  <Empty icon="choreography" title="Nothing observed yet">
                    Runs appear when services post to <code>/v1/observations</code>, or Skald reads them from RabbitMQ.
                  </Empty>
                }
              />
            </div>
          </Card>
        </div>
      </div>
    </>
  );
}
