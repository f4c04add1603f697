import { api, instanceApi, request } from "../../api/client";
import { useLive } from "../../api/live";
import type { Versioned } from "../../api/overview";
import type { Instance, InstanceRow, Page } from "../../api/types";
import { Time } from "../../components/labels";
import { Loaded } from "../../components/states";
import { type Column, Table } from "../../components/table";
import { instanceLink } from "../../lib/router";

function firstTimeout({ timers }: Instance): string | undefined {
  const times = timers.flatMap(({ kind, dueAt }) => (kind !== "every" && dueAt ? [dueAt] : []));
  return times.sort((a, b) => Date.parse(a) - Date.parse(b))[0];
}

const columns: Column<Instance>[] = [
  { name: "Oldest instances", cell: (instance) => instance.key },
  { name: "Times out", cell: (instance) => <Time at={firstTimeout(instance)} />, look: "number" },
];

export function NextTimeouts({ of: { saga, version }, state }: { of: Versioned; state: string }) {
  const path = api(["instances"], { saga, version, state, status: "running", limit: 5 });
  const load = async () => {
    const { items } = await request<Page<InstanceRow>>(path);
    return Promise.all(items.map((row) => request<Instance>(instanceApi(row))));
  };
  return (
    <Loaded live={useLive(path, { load })}>
      {(oldest) => <Table columns={columns} rows={oldest} href={instanceLink} />}
    </Loaded>
  );
}
