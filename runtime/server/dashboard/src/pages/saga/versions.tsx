import { api } from "../../api/client";
import { useLive } from "../../api/live";
import type { Migration, Page, Version } from "../../api/types";
import { Card } from "../../components/frames";
import { CountLink, StatusBadge } from "../../components/labels";
import { type Column, Table } from "../../components/table";
import { count } from "../../lib/format";
import { runsLink, sagaLink } from "../../lib/router";

const versionColumns: Column<Version>[] = [
  { name: "Version", cell: ({ version }) => `Version ${version}` },
  {
    name: "Standing",
    cell: ({ current, retired }) => <StatusBadge status={current ? "current" : retired ? "retired" : "deployed"} />,
  },
  {
    name: "Unfinished",
    cell: ({ saga, version, unfinished }) => (
      <CountLink number={unfinished} href={runsLink({ saga, version, status: "unfinished" })} />
    ),
    look: "number",
  },
  { name: "Finished", cell: ({ finished }) => count(finished), look: "number" },
];

const migrationColumns: Column<Migration>[] = [
  { name: "Target", cell: ({ to, dryRun }) => `Version ${to}${dryRun ? " (dry run)" : ""}` },
  { name: "Status", cell: ({ finished }) => <StatusBadge status={finished ? "done" : "running"} /> },
  { name: "Migrated", cell: ({ migrated, total }) => `${count(migrated)} of ${count(total)}`, look: "number" },
  { name: "Failed", cell: ({ failed }) => count(failed), look: "number" },
];

export function Versions({ versions }: { versions: Version[] }) {
  const all = useLive<Page<Migration>>(api(["migrations"])).data?.items ?? [];
  const migrations = all.filter(({ saga }) => saga === versions[0]?.saga).reverse();
  return (
    <>
      <Card title="Versions" aside="New instances take the current one">
        <Table
          columns={versionColumns}
          rows={versions.toReversed()}
          href={({ saga, version }) => sagaLink(saga, { version })}
        />
      </Card>
      <Card title="Recent migrations">
        {migrations.length > 0 ? (
          <Table columns={migrationColumns} rows={migrations} />
        ) : (
          <p class="blank">
            None since the server started. <code>skald migrate</code> moves unfinished instances to a higher version.
          </p>
        )}
      </Card>
    </>
  );
}
