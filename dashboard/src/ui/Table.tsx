import { memo, type ReactNode } from "react";
import type { usePages } from "../api/queries";
import { Button } from "./Button";

export interface Column<T> {
  title: string;
  cell(row: T): ReactNode;
  /** `wide` takes the spare room; `number` aligns right; `actions` shows no heading. */
  kind?: "wide" | "number" | "actions";
}

interface Props<T> {
  label: string;
  columns: Column<T>[];
  rows: T[];
  id(row: T): string;
  selected?: string;
}

/** On a phone, each row becomes a card. */
export function Table<T>({ label, columns, rows, id, selected }: Props<T>) {
  return (
    <div className="table">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ title, kind }) => (
              <th key={title} className={kind}>
                {kind === "actions" ? <span className="unseen">{title}</span> : title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <SteadyRow key={id(row)} row={row} columns={columns} selected={id(row) === selected} />
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Row<T>({ row, columns, selected }: { row: T; columns: Column<T>[]; selected: boolean }) {
  return (
    <tr aria-current={selected || undefined}>
      {columns.map(({ title, kind, cell }) => (
        <td key={title} className={kind} data-title={title}>
          {cell(row)}
        </td>
      ))}
    </tr>
  );
}

/** A refresh draws only the rows that it changed. */
const SteadyRow = memo(Row) as typeof Row;

export function More<T extends { cursor?: string }>({
  pages,
}: {
  pages: ReturnType<typeof usePages<T>>;
}) {
  const { query, movedOn, backToNewest } = pages;
  if (!query.hasNextPage && !movedOn) return null;
  return (
    <div className="row center">
      {movedOn && <Button onClick={backToNewest}>Back to the newest</Button>}
      {query.hasNextPage && (
        <Button busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
          Show more
        </Button>
      )}
    </div>
  );
}
