import type { ComponentChildren } from "preact";
import { useList } from "../../api/live";
import { useSagas } from "../../api/overview";
import { KindLabel, Nothing, StatusBadge, Time } from "../../components/labels";
import { type Column, ListTable } from "../../components/table";
import { duration } from "../../lib/format";
import type { Route } from "../../lib/router";
import { type AnyRun, findRuns } from "./search";

const columns: Column<AnyRun>[] = [
  { name: "Key", cell: (run) => run.key },
  { name: "Status", cell: (run) => <StatusBadge status={run.status} reconstructed={run.authority !== "stored"} /> },
  { name: "Workflow", cell: (run) => run.workflow },
  { name: "Kind", cell: (run) => <KindLabel authority={run.authority} /> },
  { name: "State or outcome", cell: (run) => run.where ?? <Nothing /> },
  { name: "Started", cell: (run) => <Time at={run.startedAt} />, look: "number" },
  {
    name: "Took",
    cell: (run) => (run.durationMs === null ? <Nothing /> : duration(run.durationMs)),
    look: "number wide",
  },
];

interface RunListProps {
  filter: Route["query"];
  /** The names of columns that the page around it makes needless. */
  without?: string[];
  empty: ComponentChildren;
}

export function RunList({ filter, without = [], empty }: RunListProps) {
  const sagas = useSagas();
  const list = useList(JSON.stringify(filter), (pages) => findRuns(filter, sagas, pages));
  return (
    <ListTable
      list={list}
      columns={columns.filter(({ name }) => !without.includes(name))}
      href={(run) => run.href}
      empty={empty}
    />
  );
}
