import type { ComponentChildren } from "preact";
import type { LiveList } from "../api/live";
import { classes } from "../lib/format";
import { go } from "../lib/router";
import { Loaded } from "./states";

export interface Column<Row> {
  name: string;
  cell: (row: Row) => ComponentChildren;
  /** Of `number`, `text` (it wraps), `actions` and `wide` (a narrow screen leaves it out). */
  look?: string;
}

interface TableProps<Row> {
  columns: Column<Row>[];
  rows: Row[];
  /** Makes the first cell a link, and the whole row a way to follow it. */
  href?: (row: Row) => string;
  isMarked?: (row: Row) => boolean;
}

function follow(event: MouseEvent, href: string | undefined): void {
  const isOnControl = (event.target as Element).closest("a, button, dialog");
  if (href && !isOnControl && getSelection()?.isCollapsed) go(href);
}

export function Table<Row>({ columns, rows, href, isMarked }: TableProps<Row>) {
  return (
    <div class="scroller">
      <table>
        <thead>
          <tr>
            {columns.map(({ name, look }) => (
              <th key={name} scope="col" class={look}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr
              key={href?.(row) ?? index}
              class={classes(href && "linked", isMarked?.(row) && "marked")}
              onClick={(event) => follow(event, href?.(row))}
            >
              {columns.map(({ name, cell, look }, position) => (
                <td key={name} class={look}>
                  {href && position === 0 ? (
                    <a class="lead" href={href(row)}>
                      {cell(row)}
                    </a>
                  ) : (
                    cell(row)
                  )}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function ShowMore({ list }: { list: LiveList<unknown> }) {
  if (!list.data?.next) return null;
  return (
    <button type="button" class="more" onClick={list.showMore}>
      Show more
    </button>
  );
}

interface ListProps<Row> extends Omit<TableProps<Row>, "rows"> {
  list: LiveList<Row>;
  empty: ComponentChildren;
}

export function ListTable<Row>({ list, empty, ...table }: ListProps<Row>) {
  return (
    <Loaded live={list}>
      {({ items }) => (
        <>
          {items.length > 0 ? <Table rows={items} {...table} /> : empty}
          <ShowMore list={list} />
        </>
      )}
    </Loaded>
  );
}
