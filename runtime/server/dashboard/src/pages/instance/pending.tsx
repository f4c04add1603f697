import type { Delivery, Instance } from "../../api/types";
import { Card } from "../../components/frames";
import { Nothing, StatusBadge, Time } from "../../components/labels";
import { type Column, Table } from "../../components/table";
import { count } from "../../lib/format";

const command: Column<Delivery>[] = [
  { name: "Command", cell: (call) => <b>{call.type}</b> },
  { name: "Service", cell: (call) => call.service, look: "wide" },
];

const attempts: Column<Delivery>[] = [
  { name: "Last error", cell: (call) => call.lastError ?? <Nothing />, look: "text" },
  { name: "Attempt", cell: (call) => call.attempt || <Nothing />, look: "number" },
  { name: "Next try", cell: (call) => <Time at={call.retryAt} />, look: "number wide" },
];

const due: Column<{ dueAt: string | null }> = { name: "Due", cell: (row) => <Time at={row.dueAt} />, look: "number" };
const status: Column<{ status: string }> = { name: "Status", cell: (row) => <StatusBadge status={row.status} /> };

interface PartProps<Row> {
  title: string;
  rows: Row[];
  omitted?: number;
  columns: Column<NoInfer<Row>>[];
}

function Part<Row>({ title, rows, omitted, columns }: PartProps<Row>) {
  if (rows.length === 0) return null;
  return (
    <Card title={title} aside={omitted ? `${count(omitted)} more are not listed` : undefined}>
      <div class="bounded">
        <Table columns={columns} rows={rows} />
      </div>
    </Card>
  );
}

/** What the instance waits for, and what it would have to undo. */
export function Pending({ instance }: { instance: Instance }) {
  const calls = instance.calls.map((call) => ({ ...call, status: call.delivery ?? "" }));
  return (
    <>
      <Part
        title="Open calls"
        rows={calls}
        omitted={instance.callsOmitted}
        columns={[...command, status, ...attempts]}
      />
      <Part
        title="Undos"
        rows={instance.undos}
        omitted={instance.undosOmitted}
        columns={[...command, status, ...attempts]}
      />
      <Part
        title="Undone, but never answered"
        rows={instance.unanswered}
        omitted={instance.unansweredOmitted}
        columns={command}
      />
      <Part
        title="Timers"
        rows={instance.timers}
        columns={[
          { name: "State", cell: (timer) => <b>{timer.state}</b> },
          { name: "Kind", cell: (timer) => <code>{timer.kind}</code> },
          due,
        ]}
      />
      <Part
        title="Deadlines"
        rows={instance.deadlines}
        columns={[{ name: "Deadline", cell: (deadline) => <b>{deadline.name}</b> }, status, due]}
      />
    </>
  );
}
