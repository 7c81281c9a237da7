import { Download, Package, PackagePlus, Trash2 } from "lucide-react";
import { useLocation } from "wouter";
import { Failure, result, type Sandbox, type Schemas } from "../api/client";
import { usePages } from "../api/queries";
import { Button } from "../ui/Button";
import { Copyable } from "../ui/Copy";
import { Ask, Confirm, useDialog } from "../ui/Dialog";
import { Field, type Values } from "../ui/Form";
import { bytes } from "../ui/format";
import { Empty, Loaded } from "../ui/Notice";
import { type Column, More, Table } from "../ui/Table";
import { When } from "../ui/Time";
import { useSandbox } from "./state";

/** They come from a sandbox, so they are only ever downloaded, never shown. */
export function Artifacts({ sandbox }: { sandbox: Sandbox }) {
  const { api, id, may, mayAct, urlOf } = useSandbox(sandbox);
  const show = useDialog();
  const pages = usePages(["artifacts", id], (cursor, signal) =>
    api.GET("/v1/artifacts", { params: { query: { sandboxId: id, cursor } }, signal }),
  );
  const remove = ({ id: artifactId, name }: Schemas["Artifact"]) => (
    <Confirm
      title={`Delete ${name}?`}
      action="Delete"
      run={(dryRun) =>
        api.DELETE("/v1/artifacts/{artifactId}", {
          params: { path: { artifactId }, query: { dryRun } },
        })
      }
    />
  );
  const columns: Column<Schemas["Artifact"]>[] = [
    {
      title: "Name",
      kind: "wide",
      cell: ({ name, path, type, version }) => (
        <>
          <div className="clip" title={path}>
            <bdi>{name}</bdi> {version > 1 && <span className="faint">v{version}</span>}
          </div>
          <div className="faint clip">{type}</div>
        </>
      ),
    },
    { title: "Size", kind: "number", cell: ({ size }) => bytes(size) },
    {
      title: "SHA-256",
      cell: ({ sha256 }) => (
        <Copyable text={sha256} shown={`${sha256.slice(0, 10)}…`} name="the SHA-256" />
      ),
    },
    { title: "Expires", kind: "number", cell: ({ expiresAt }) => <When at={expiresAt} /> },
    {
      title: "Actions",
      kind: "actions",
      cell: (artifact) => (
        <>
          <a className="button small" href={urlOf(`/v1/artifacts/${artifact.id}/content`)} download>
            <Download /> Download
          </a>
          {may("write") && (
            <Button
              icon={Trash2}
              label={`Delete ${artifact.name}`}
              tone="quiet"
              small
              onClick={() => show(remove(artifact))}
            />
          )}
        </>
      ),
    },
  ];
  const add = mayAct && (
    <Button icon={PackagePlus} onClick={() => show(<Export sandbox={sandbox} />)}>
      Export
    </Button>
  );
  return (
    <Loaded query={pages.query}>
      {(data) => {
        const rows = data.pages.flatMap(({ artifacts }) => artifacts);
        return rows.length === 0 ? (
          <Empty icon={Package} title="No artifacts" action={add}>
            A file or folder that is exported stays after the sandbox has ended.
          </Empty>
        ) : (
          <>
            {add && <div className="row end">{add}</div>}
            <Table label="Artifacts" columns={columns} rows={rows} id={(row) => row.id} />
            <More pages={pages} />
          </>
        );
      }}
    </Loaded>
  );
}

export function Export({ sandbox, file }: { sandbox: Sandbox; file?: string }) {
  const { api, id, path } = useSandbox(sandbox);
  const [, navigate] = useLocation();
  async function run(values: Values) {
    const body = {
      paths: [values.exact("path") === file ? file : (values.text("path") ?? "")],
      type: values.text("type"),
    };
    const [failed] = (
      await result(api.POST("/v1/sandboxes/{id}/exports", { params: { path }, body }))
    ).failed;
    if (failed) throw new Failure(failed.problem);
    navigate(`/sandboxes/${id}/artifacts`);
  }
  return (
    <Ask title="Export an artifact" action="Export" run={run}>
      <Field
        label="Path"
        name="path"
        required
        defaultValue={file}
        placeholder="page.png"
        hint="A file, or a folder, which comes as tar.gz."
      />
      <Field label="Media type" name="type" placeholder="Guessed from the name" />
    </Ask>
  );
}
