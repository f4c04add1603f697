import { actionsFor, RepairButton } from "../../actions/repair";
import { SendButton } from "../../actions/send_message";
import { instanceApi, request } from "../../api/client";
import { useList, useLive } from "../../api/live";
import { useGraph, useRole } from "../../api/overview";
import type { Address, HistoryItem, Instance, InstanceRow, Page } from "../../api/types";
import { Card, Facts, Notice, PageHeader } from "../../components/frames";
import { instanceColumns } from "../../components/instance_columns";
import { JsonView } from "../../components/json_view";
import { KindLabel, Prose, StatusBadge, Time } from "../../components/labels";
import { Empty, Loaded, Withheld } from "../../components/states";
import { ListTable } from "../../components/table";
import { latestRun, pathOf } from "../../graph/path";
import { Key } from "../../graph/shapes";
import { StateGraph } from "../../graph/state_graph";
import { isFinished } from "../../lib/counts";
import { between, counted, duration } from "../../lib/format";
import { instanceLink, runsLink, sagaLink } from "../../lib/router";
import { toneOf } from "../../lib/tones";
import { Pending } from "./pending";
import { Timeline } from "./timeline";

function Actions({ instance }: { instance: Instance }) {
  const offered = useRole("operate") ? actionsFor(instance) : [];
  const urgent = offered.find((action) => action === "retry" || action === "resume");
  return (
    <>
      <SendButton to={instance} />
      {offered.length > 0 && <RepairButton of={instance} />}
      {urgent && <RepairButton of={instance} action={urgent} isPrimary />}
    </>
  );
}

function InstanceFacts({ instance, traceId }: { instance: Instance; traceId?: string }) {
  const { saga, version, state, status, startedAt, updatedAt, compensatingTo, migratingTo, deferred } = instance;
  const parent = useLive<{ parent: InstanceRow | null }>(instanceApi(instance, "parent"), { once: true }).data?.parent;
  const facts = {
    State: compensatingTo ? `${state} → ${compensatingTo}` : state,
    Version: <a href={sagaLink(saga, { version })}>{migratingTo ? `${version}, moving to ${migratingTo}` : version}</a>,
    Revision: `${instance.revision}`,
    Started: <Time at={startedAt} />,
    "Last step": <Time at={updatedAt} />,
    Took: isFinished(status) && duration(between(startedAt, updatedAt)),
    Deferred: deferred > 0 && counted(deferred, "message"),
    Parent: parent && <a href={instanceLink(parent)}>{`${parent.saga} ${parent.key}`}</a>,
    Trace: traceId && (
      <a class="mono" href={runsLink({ q: traceId })} title={traceId}>
        {traceId}
      </a>
    ),
  };
  return <Facts facts={facts} />;
}

function TakenPath({ instance, history }: { instance: Instance; history?: Page<HistoryItem> }) {
  const legend = (
    <Key look="line info">{history?.next ? "Path taken, as far as the timeline is loaded" : "Path taken"}</Key>
  );
  return (
    <Loaded live={useGraph(instance)}>
      {(graph) => (
        <StateGraph
          graph={graph}
          trace={(drawn) => pathOf(drawn, history?.items ?? [], instance)}
          tone={toneOf(instance.status)}
          legend={legend}
        />
      )}
    </Loaded>
  );
}

function Data({ instance }: { instance: Instance }) {
  if (instance.withheld) return <Withheld />;
  return instance.erased ? <Empty icon="lock" title="Its data has been erased" /> : <JsonView value={instance.data} />;
}

function Children({ address }: { address: Address }) {
  const children = useList<InstanceRow>(`${instanceApi(address, "children")}?limit=20`);
  if (!children.data?.items.length && !children.data?.next) return null;
  const { key, saga, state, status } = instanceColumns;
  return (
    <Card title="Children">
      <ListTable list={children} columns={[key, saga, state, status]} href={instanceLink} empty={null} />
    </Card>
  );
}

export function InstancePage({ address }: { address: Address }) {
  const path = instanceApi(address);
  const live = useLive(path, { load: () => request<Instance>(path, { exact: true }) });
  const history = useList<HistoryItem>(`${instanceApi(address, "history")}?limit=250`);
  const instance = live.data;
  return (
    <>
      <PageHeader
        title={address.key}
        trail={[
          ["Workflows", "#/"],
          [address.saga, sagaLink(address.saga)],
        ]}
        labels={
          instance && (
            <>
              <StatusBadge status={instance.status} />
              <KindLabel authority="stored" />
            </>
          )
        }
      >
        {instance && <Actions instance={instance} />}
      </PageHeader>
      <Loaded live={live}>
        {(instance) => (
          <>
            {instance.stuck && (
              <Notice tone="bad" title="It cannot go on without you">
                <Prose text={instance.stuck.message} />
              </Notice>
            )}
            <InstanceFacts instance={instance} traceId={latestRun(history.data?.items ?? [])[0]?.traceId} />
            <div class="split">
              <div class="stack">
                <Card>
                  <TakenPath instance={instance} history={history.data} />
                </Card>
                <Pending instance={instance} />
                <Children address={address} />
              </div>
              <div class="stack">
                <Card title="Timeline" aside="Committed steps">
                  <Timeline history={history} />
                </Card>
                <Card title="Data">
                  <Data instance={instance} />
                </Card>
              </div>
            </div>
          </>
        )}
      </Loaded>
    </>
  );
}
