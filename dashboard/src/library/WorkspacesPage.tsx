import { FolderOpen, Plus } from "lucide-react";
import { Link } from "wouter";
import type { Schemas } from "../api/client";
import { useProject } from "../api/project";
import { useLive } from "../api/queries";
import { Button } from "../ui/Button";
import { Ask, useDialog } from "../ui/Dialog";
import { Field } from "../ui/Form";
import { bytes, shortId } from "../ui/format";
import { Status } from "../ui/Status";
import { When } from "../ui/Time";
import { Named, Shelf } from "./Shelf";

const MOVES = {
  retained: {
    to: "archive",
    action: "Archive",
    effect: "Its files are compressed, and no sandbox can start in it until it is restored.",
  },
  archived: {
    to: "restore",
    action: "Restore",
    effect: "Its files are unpacked, so that a sandbox can start in it again.",
  },
} as const;

export function WorkspacesPage() {
  const { api, may } = useProject();
  const show = useDialog();
  const query = useLive(["workspaces"], (signal) => api.GET("/v1/workspaces", { signal }));
  function move({ id, name = id, status }: Schemas["Workspace"]) {
    if (!may("admin") || (status !== "retained" && status !== "archived")) return null;
    const { to, action, effect } = MOVES[status];
    const run = () =>
      api.POST(`/v1/workspaces/{workspace}/${to}`, {
        params: { path: { workspace: id }, query: { waitSec: 0 } },
      });
    const ask = (
      <Ask title={`${action} ${name}?`} action={action} run={run}>
        <p>{effect}</p>
      </Ask>
    );
    return (
      <Button small onClick={() => show(ask)}>
        {action}
      </Button>
    );
  }
  return (
    <Shelf
      title="Workspaces"
      about="Disks that last from one sandbox to the next."
      icon={FolderOpen}
      whenEmpty="Create one, or have an agent start a sandbox with a workspace's name."
      add={
        may("write") && (
          <Button icon={Plus} tone="primary" onClick={() => show(<NewWorkspace />)}>
            Create workspace
          </Button>
        )
      }
      query={{ ...query, data: query.data?.workspaces }}
      name={({ name, id }) => name ?? id}
      source={({ name, id, status }) =>
        status === "retained" ? { workspace: name ?? id } : undefined
      }
      more={move}
      removal={{
        scope: "admin",
        allowed: ({ sandboxId }) => !sandboxId,
        run: ({ id }, dryRun) =>
          api.DELETE("/v1/workspaces/{workspace}", {
            params: { path: { workspace: id }, query: { dryRun } },
          }),
      }}
      columns={[
        {
          title: "Name",
          kind: "wide",
          cell: ({ name, id, statusReason }) => (
            <Named name={name ?? id} detail={statusReason ?? id} />
          ),
        },
        { title: "State", cell: ({ status }) => <Status of={status} /> },
        {
          title: "In use by",
          cell: ({ sandboxId }) =>
            sandboxId ? <Link href={`/sandboxes/${sandboxId}`}>{shortId(sandboxId)}</Link> : "–",
        },
        {
          title: "Size",
          kind: "number",
          cell: (row) => (row.bytes === undefined ? "–" : bytes(row.bytes)),
        },
        {
          title: "Archived",
          kind: "number",
          cell: ({ retainedUntil }) => (retainedUntil ? <When at={retainedUntil} /> : "–"),
        },
      ]}
    />
  );
}

export function NewWorkspace() {
  const { api } = useProject();
  return (
    <Ask
      title="Create workspace"
      action="Create"
      run={(values) => api.POST("/v1/workspaces", { body: { name: values.text("name") } })}
    >
      <Field label="Name" name="name" required />
    </Ask>
  );
}
