import type { InstanceRow } from "../api/types";
import { StatusBadge, Time } from "./labels";
import type { Column } from "./table";

export const instanceColumns = {
  key: { name: "Key", cell: (row) => row.key },
  saga: { name: "Saga", cell: (row) => row.saga },
  state: { name: "State", cell: (row) => row.state },
  status: { name: "Status", cell: (row) => <StatusBadge status={row.status} /> },
  entered: { name: "Entered", cell: (row) => <Time at={row.enteredAt} />, look: "number wide" },
} satisfies Record<string, Column<InstanceRow>>;
