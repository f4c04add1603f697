import { BulkButton } from "../actions/bulk";
import { actionsFor, RepairButton } from "../actions/repair";
import { SendButton } from "../actions/send_message";
import { api, changeAll, instanceApi } from "../api/client";
import { useList, useLive } from "../api/live";
import { useOverview, useRole, useSagas } from "../api/overview";
import type { Instance, InstanceRow } from "../api/types";
import { asOptions, Select } from "../components/fields";
import { Card, PageHeader, Tabs } from "../components/frames";
import { instanceColumns } from "../components/instance_columns";
import { Prose } from "../components/labels";
import { Empty } from "../components/states";
import { type Column, ListTable } from "../components/table";
import { type Counts, countsOf } from "../lib/counts";
import { count } from "../lib/format";
import { go, instanceLink, linkHere, useRoute } from "../lib/router";

const views = {
  stuck: {
    name: "Stuck",
    filter: { status: "stuck" },
    none: "Nothing is stuck",
    meaning: "An instance is stuck when an undo, a timer or a fault cannot go on without you.",
  },
  manual: {
    name: "Manual work",
    filter: { only: "manual", status: "running" },
    none: "No manual work",
    meaning: "An instance in a manual state waits for a message from a person.",
  },
  paused: {
    name: "Paused",
    filter: { status: "paused" },
    none: "Nothing is paused",
    meaning: "A paused instance holds its messages and timers until it is resumed.",
  },
  breached: {
    name: "Breached deadlines",
    filter: { only: "breached" },
    none: "No deadline is breached",
    meaning: "These have missed a deadline, whether or not they have finished since.",
  },
  unanswered: {
    name: "Unanswered calls",
    filter: { only: "unanswered" },
    none: "Every call is accounted for",
    meaning: "These undid a call whose service never said whether it took effect.",
  },
};

function Trouble({ row }: { row: InstanceRow }) {
  const instance = useLive<Instance>(instanceApi(row), { once: true, stamp: row.revision }).data;
  return <Prose text={instance?.stuck?.message ?? ""} />;
}

function RowActions({ row, view }: { row: InstanceRow; view: string }) {
  const offered = useRole("operate") ? actionsFor(row) : [];
  const usual = offered.filter((action) => ["retry", "skip", "resume"].includes(action));
  return (
    <div class="row">
      {view === "manual" && <SendButton to={row} />}
      {usual.map((action) => (
        <RepairButton key={action} of={row} action={action} />
      ))}
      {offered.length > 0 && <RepairButton of={row} />}
    </div>
  );
}

function columnsOf(view: string): Column<InstanceRow>[] {
  const { key, saga, state, status, entered } = instanceColumns;
  const why: Column<InstanceRow> = { name: "Why", cell: (row) => <Trouble row={row} />, look: "text wide" };
  const actions: Column<InstanceRow> = {
    name: "",
    cell: (row) => <RowActions row={row} view={view} />,
    look: "actions wide",
  };
  return [key, saga, state, view === "stuck" ? why : status, entered, actions];
}

export function AttentionPage() {
  const { view: asked, saga } = useRoute().query;
  const heads = useOverview().totals.instances.filter((head) => !saga || head.saga === saga);
  const counts: Partial<Record<string, number>> & Counts = countsOf(heads);
  const view = (Object.keys(views).find((id) => id === asked) ?? "stuck") as keyof typeof views;
  const { filter, none, meaning } = views[view];
  const list = useList<InstanceRow>(api(["instances"], { ...filter, saga, limit: 20 }));
  return (
    <>
      <PageHeader title="Attention" summary="Saga instances that wait for a person, oldest first">
        <Select
          name="Saga"
          value={saga}
          options={[["", "All sagas"], ...asOptions(useSagas().map((each) => each.saga))]}
          onChange={(chosen) => go(linkHere({ saga: chosen }))}
        />
        {view === "stuck" && saga && counts.stuck > 0 && (
          <BulkButton
            verb="Retry all"
            explanation={`Retries every stuck instance of ${saga}.`}
            change={(reason) => changeAll(api(["repairs"], { saga, status: "stuck" }), reason, "retry")}
          />
        )}
      </PageHeader>
      <Tabs
        tabs={Object.entries(views).map(([id, { name }]) => ({
          name,
          href: linkHere({ view: id }),
          isOpen: id === view,
          count: counts[id] ? count(counts[id]) : undefined,
        }))}
      />
      <Card>
        <ListTable
          list={list}
          columns={columnsOf(view)}
          href={instanceLink}
          empty={
            <Empty icon="check" title={none}>
              {meaning}
            </Empty>
          }
        />
      </Card>
    </>
  );
}
