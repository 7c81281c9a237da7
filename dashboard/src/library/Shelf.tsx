import { type LucideIcon, Play, Trash2 } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import type { Schemas, Scope } from "../api/client";
import { useProject } from "../api/project";
import { CreateSandbox } from "../runs/CreateSandbox";
import { Button } from "../ui/Button";
import { Confirm, useDialog } from "../ui/Dialog";
import { Empty, Loaded } from "../ui/Notice";
import { Page } from "../ui/Page";
import { type Column, Table } from "../ui/Table";

interface Props<T> {
  title: string;
  about: string;
  icon: LucideIcon;
  /** How the first one comes to be. */
  whenEmpty: string;
  query: { data: T[] | undefined; error: unknown; refetch(): unknown };
  columns: Column<T>[];
  name(row: T): string;
  add?: ReactNode;
  /** What a sandbox starts with, if one can now. */
  source(row: T): ComponentProps<typeof CreateSandbox>["from"];
  removal: {
    scope: Scope;
    allowed?(row: T): boolean;
    run(row: T, dryRun: boolean): Promise<{ data?: Schemas["Removal"] }>;
  };
  more?(row: T): ReactNode;
}

/** A page of things that sandboxes start from. */
export function Shelf<T>({
  title,
  about,
  icon,
  whenEmpty,
  query,
  columns,
  name,
  add,
  source,
  removal,
  more,
}: Props<T>) {
  const { may } = useProject();
  const show = useDialog();
  const actions = (row: T) => (
    <>
      {more?.(row)}
      {may("write") && source(row) && (
        <Button icon={Play} small onClick={() => show(<CreateSandbox from={source(row)} />)}>
          Start
        </Button>
      )}
      {may(removal.scope) && removal.allowed?.(row) !== false && (
        <Button
          icon={Trash2}
          label={`Delete ${name(row)}`}
          tone="quiet"
          small
          onClick={() =>
            show(
              <Confirm
                title={`Delete ${name(row)}?`}
                action="Delete"
                run={(dryRun) => removal.run(row, dryRun)}
              />,
            )
          }
        />
      )}
    </>
  );
  return (
    <Page title={title} about={about} actions={add}>
      <Loaded query={query}>
        {(rows) =>
          rows.length === 0 ? (
            <Empty icon={icon} title={`No ${title.toLowerCase()}`}>
              {whenEmpty}
            </Empty>
          ) : (
            <Table
              label={title}
              columns={[...columns, { title: "Actions", kind: "actions", cell: actions }]}
              rows={rows}
              id={name}
            />
          )
        }
      </Loaded>
    </Page>
  );
}

export function Named({ name, detail }: { name: string; detail?: string }) {
  return (
    <>
      <div className="clip strong">{name}</div>
      <div className="faint clip" title={detail}>
        {detail}
      </div>
    </>
  );
}
