import { useLive } from "../../api/live";
import { type Versioned, versionApi } from "../../api/overview";
import type { Listing, TransitionTable } from "../../api/types";
import { Card } from "../../components/frames";
import { Loaded } from "../../components/states";
import { Table } from "../../components/table";
import { words } from "../../lib/format";

const listings = ["timeouts", "deadlines", "rollbackOrder", "services", "terminalStates"] as const;

function lookOf(cell: string): string {
  if (/\bcompensate\b/.test(cell)) return "does warn";
  if (/\bgoto\b/.test(cell)) return "does info";
  return /^(illegal|late|duplicate|ignore)\b/.test(cell) ? "faint" : "";
}

function Matrix({ table: { columns, transitions } }: { table: TransitionTable }) {
  return (
    <div class="scroller matrix">
      <table>
        <thead>
          <tr>
            <th scope="col">State</th>
            {columns.map(({ name, kind }) => (
              <th key={name} scope="col">
                <small>{kind}</small>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {transitions.map((row) => (
            <tr key={row.state}>
              <th scope="row">{row.state}</th>
              {columns.map(({ name }) => (
                <td key={name} class={lookOf(row[name] ?? "")}>
                  {row[name]}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function ListingCard({ name, rows }: { name: string; rows: Listing }) {
  if (!rows[0]) return null;
  const columns = Object.keys(rows[0]).map((heading) => ({
    name: words(heading),
    cell: (row: Listing[0]) => row[heading],
    look: "text",
  }));
  return (
    <Card title={words(name)}>
      <Table columns={columns} rows={rows} />
    </Card>
  );
}

export function Transitions({ of }: { of: Versioned }) {
  return (
    <Loaded live={useLive<TransitionTable>(versionApi(of, "table"), { once: true })}>
      {(table) => (
        <>
          <Card title="Transitions" aside="What each message does in each state">
            <Matrix table={table} />
          </Card>
          {listings.map((name) => (
            <ListingCard key={name} name={name} rows={table[name]} />
          ))}
        </>
      )}
    </Loaded>
  );
}
