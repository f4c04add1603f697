import { api } from "../../api/client";
import { useLive } from "../../api/live";
import { useDescription, useGraph, useOverview, type Versioned } from "../../api/overview";
import type { DeadLetterGroup, Page } from "../../api/types";
import { Card, Tile } from "../../components/frames";
import { Icon } from "../../components/icon";
import { Badge, Time } from "../../components/labels";
import { Empty, Loaded } from "../../components/states";
import { type Column, Table } from "../../components/table";
import { Key } from "../../graph/shapes";
import { StateGraph } from "../../graph/state_graph";
import { countsOf } from "../../lib/counts";
import { count, sum } from "../../lib/format";
import { link, linkHere, runsLink, useRoute } from "../../lib/router";
import { groupLink } from "../dead_letters/groups";
import { RunList } from "../runs/run_list";
import { figuresByState, isFault, pillsOf, type StateFigures } from "./figures";
import { NextTimeouts } from "./timeouts";

const faultColumns: Column<DeadLetterGroup>[] = [
  { name: "Command", cell: (group) => group.type },
  { name: "Latest", cell: (group) => <Time at={group.last} />, look: "number" },
  { name: "Count", cell: (group) => <Badge tone="bad">{count(group.count)}</Badge>, look: "number" },
];

const waitingColumns: Column<StateFigures>[] = [
  { name: "State", cell: (figures) => figures.state },
  { name: "Waiting", cell: (figures) => count(figures.timeouts), look: "number" },
];

function Timeouts({ of, figures, state }: { of: Versioned; figures: StateFigures[]; state?: string }) {
  const waiting = figures.filter((each) => each.timeouts > 0 && (!state || each.state === state));
  return (
    <Card title="Pending timeouts" aside={state}>
      {waiting.length === 0 ? (
        <p class="blank">No instance waits under a timeout.</p>
      ) : state ? (
        <NextTimeouts of={of} state={state} />
      ) : (
        <Table columns={waitingColumns} rows={waiting} href={(each) => linkHere({ state: each.state })} />
      )}
    </Card>
  );
}

export function LiveView({ of }: { of: Versioned }) {
  const { saga, version } = of;
  const { state } = useRoute().query;
  const heads = useOverview().totals.instances.filter((head) => head.saga === saga && head.version === version);
  const faults =
    useLive<Page<DeadLetterGroup>>(api(["dead-letter-groups"], { saga })).data?.items.filter(isFault) ?? [];
  const description = useDescription(of).data;
  const figures = description ? figuresByState(description, heads, faults) : [];
  const counts = countsOf(heads);
  const runsWith = (status: string) => runsLink({ saga, version, status });
  const decorate = (name: string) => ({
    ...pillsOf(figures.find((each) => each.state === name)),
    href: linkHere({ state: name === state ? null : name }),
  });
  const legend = (
    <>
      <Key look="dot info">Running</Key>
      <Key look="dot warn">Compensating</Key>
      <Key look="dot bad">Stuck</Key>
      <Key look="dot manual">Paused</Key>
      <span class="key">
        <Icon name="clock" />
        Pending timeouts
      </span>
      <span class="key">
        <Icon name="alert" />
        Faults
      </span>
    </>
  );
  return (
    <>
      <div class="tiles">
        <Tile name="Unfinished" value={count(counts.unfinished)} tone="info" href={runsWith("unfinished")} />
        <Tile name="Stuck" value={count(counts.stuck)} tone="bad" href={link(["attention"], { view: "stuck", saga })} />
        <Tile
          name="Faults"
          value={count(sum(faults.map((group) => group.count)))}
          tone="warn"
          href={link(["dead-letters"], { saga })}
        />
        <Tile name="Succeeded" value={count(counts.succeeded)} tone="good" href={runsWith("succeeded")} />
        <Tile name="Failed" value={count(counts.failed)} href={runsWith("failed")} />
      </div>
      <div class="split">
        <Card>
          <Loaded live={useGraph(of)}>
            {(graph) => <StateGraph graph={graph} selected={state} decorate={decorate} legend={legend} />}
          </Loaded>
        </Card>
        <div class="stack">
          <Timeouts of={of} figures={figures} state={state} />
          <Card title="Faults">
            {faults.length > 0 ? (
              <Table columns={faultColumns} rows={faults} href={groupLink} />
            ) : (
              <p class="blank">No command has failed for good.</p>
            )}
          </Card>
          <Card
            title={state ? `Instances in ${state}` : "Latest instances"}
            aside={state && <a href={linkHere({ state: null })}>All states</a>}
          >
            <div class="bounded">
              <RunList
                filter={{ saga, state, version: `${version}` }}
                without={["Workflow", "Kind", "State or outcome", "Took"]}
                empty={<Empty icon="runs" title="No instances here" />}
              />
            </div>
          </Card>
        </div>
      </div>
    </>
  );
}
