import {
  Download,
  File as FileIcon,
  Folder,
  FolderOpen,
  HardDrive,
  Link2,
  PackagePlus,
  Upload,
} from "lucide-react";
import { useRef } from "react";
import { Link, useSearchParams } from "wouter";
import { hasCode, type Sandbox, type Schemas } from "../api/client";
import { useChange, useLive } from "../api/queries";
import { Button } from "../ui/Button";
import { Ask, Dialog, useDialog } from "../ui/Dialog";
import { bytes } from "../ui/format";
import { Empty, Loaded, Notice, Trouble } from "../ui/Notice";
import { Scroller } from "../ui/Output";
import { type Column, Table } from "../ui/Table";
import { When } from "../ui/Time";
import { Export } from "./Artifacts";
import { useSandbox } from "./state";
import { Unavailable } from "./Unavailable";

type Entry = Schemas["FileEntry"];

const PAGE = 200;
const ICONS = { directory: Folder, file: FileIcon, symlink: Link2, other: FileIcon };

export function Files({ sandbox }: { sandbox: Sandbox }) {
  const { mayAct } = useSandbox(sandbox);
  return mayAct && sandbox.status === "ready" ? (
    <Browser sandbox={sandbox} />
  ) : (
    <Unavailable sandbox={sandbox} what="its files" />
  );
}

/** A browser sandbox takes only paths below its working folder, so all stay relative there. */
function Browser({ sandbox }: { sandbox: Sandbox }) {
  const { api, id, path, urlOf } = useSandbox(sandbox);
  const show = useDialog();
  const [search] = useSearchParams();
  const folder = search.get("path") || ".";
  const offset = Number(search.get("from")) || 0;
  const query = { path: folder, offset, limit: PAGE, look: true };
  const listing = useLive(
    ["files", id, query],
    (signal) => api.GET("/v1/sandboxes/{id}/files/list", { params: { path, query }, signal }),
    { every: 5000 },
  );
  const confined = sandbox.profile === "browser";
  const here = confined ? folder : (listing.data?.path ?? folder).replace(/\/\.$/, "");
  const inside = (name: string) => (here === "." ? name : `${here.replace(/\/$/, "")}/${name}`);
  const href = (to: string, from?: number) =>
    `/sandboxes/${id}/files?path=${encodeURIComponent(to)}${from ? `&from=${from}` : ""}`;

  async function send(files: File[]) {
    for (const file of files) {
      await api.PUT("/v1/sandboxes/{id}/files", {
        params: { path, query: { path: inside(file.name) } },
        headers: { "Content-Type": "application/octet-stream" },
        body: file,
        bodySerializer: () => file,
      });
    }
  }
  async function exists({ name }: File) {
    const known = listing.data;
    if (known && known.total <= PAGE) return known.entries.some((entry) => entry.name === name);
    return api
      .GET("/v1/sandboxes/{id}/files/stat", { params: { path, query: { path: inside(name) } } })
      .then(
        () => true,
        (error) => !hasCode(error, "not_found"),
      );
  }
  const upload = useChange(async (files: File[]) => {
    const taken = [];
    for (const file of files) if (await exists(file)) taken.push(file.name);
    if (taken.length === 0) return send(files);
    show(
      <Ask title="Replace what is there?" action="Replace" danger run={() => send(files)}>
        <p className="prose-line">This folder already has {taken.join(", ")}.</p>
      </Ask>,
    );
  });
  const picker = useRef<HTMLInputElement>(null);

  const columns: Column<Entry>[] = [
    {
      title: "Name",
      kind: "wide",
      cell({ name, type }) {
        const Icon = ICONS[type];
        const label = (
          <>
            <Icon /> <bdi>{name}</bdi>
          </>
        );
        return type === "directory" ? (
          <Link className="row-link clip" href={href(inside(name))}>
            {label}
          </Link>
        ) : (
          <button
            type="button"
            className="row-link clip"
            onClick={() =>
              show(
                <Reader
                  sandbox={sandbox}
                  file={inside(name)}
                  folderHref={type === "symlink" ? href(inside(name)) : undefined}
                />,
              )
            }
          >
            {label}
          </button>
        );
      },
    },
    {
      title: "Size",
      kind: "number",
      cell: ({ type, size }) => (type === "file" ? bytes(size) : "–"),
    },
    { title: "Changed", kind: "number", cell: ({ modifiedAt }) => <When at={modifiedAt} /> },
    {
      title: "Actions",
      kind: "actions",
      cell: ({ name, type }) => (
        <>
          <Button
            icon={PackagePlus}
            label={`Export ${name}`}
            tone="quiet"
            small
            onClick={() => show(<Export sandbox={sandbox} file={inside(name)} />)}
          />
          <a
            className="button quiet small square"
            href={urlOf(`/v1/sandboxes/${id}/${type === "directory" ? "archive" : "files"}`, {
              path: inside(name),
            })}
            download={type === "directory" ? `${name}.tar` : name}
            aria-label={`Download ${name}`}
            title="Download"
          >
            <Download />
          </a>
        </>
      ),
    },
  ];

  const parts = here.split("/").filter((part) => part && part !== ".");
  const top = here.startsWith("/") ? "/" : "";
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: The Upload button does the same.
    <div
      className="stack"
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => {
        event.preventDefault();
        upload.mutate([...event.dataTransfer.files]);
      }}
    >
      <div className="spread">
        <nav className="crumbs" aria-label="Folder">
          <Link href={href(top || ".")}>
            {top ? <HardDrive aria-label="The top folder" /> : "workspace"}
          </Link>
          {parts.map((part, at) => {
            const to = top + parts.slice(0, at + 1).join("/");
            return (
              <Link key={to} href={href(to)}>
                {part}
              </Link>
            );
          })}
        </nav>
        <Button icon={Upload} busy={upload.isPending} onClick={() => picker.current?.click()}>
          Upload
        </Button>
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            upload.mutate([...(target.files ?? [])]);
            target.value = "";
          }}
        />
      </div>
      <Trouble error={upload.error} />
      <Loaded query={listing}>
        {({ entries, nextOffset, total }) =>
          total === 0 ? (
            <Empty icon={FolderOpen} title="This folder is empty">
              Drop files here to upload them.
            </Empty>
          ) : (
            <>
              <Table
                label="Files"
                columns={columns}
                rows={entries.toSorted(
                  (one, other) =>
                    Number(other.type === "directory") - Number(one.type === "directory"),
                )}
                id={({ name }) => name}
              />
              {total > PAGE && (
                <div className="row center">
                  {offset > 0 && (
                    <Link className="button" href={href(here, Math.max(0, offset - PAGE))}>
                      Previous
                    </Link>
                  )}
                  <span className="faint">
                    {offset + 1} to {offset + entries.length} of {total.toLocaleString()}
                  </span>
                  {nextOffset && (
                    <Link className="button" href={href(here, nextOffset)}>
                      Next
                    </Link>
                  )}
                </div>
              )}
            </>
          )
        }
      </Loaded>
    </div>
  );
}

/** Shows a file as text, whatever it is. */
function Reader({
  sandbox,
  file,
  folderHref,
}: {
  sandbox: Sandbox;
  file: string;
  folderHref?: string;
}) {
  const { api, id, path } = useSandbox(sandbox);
  const show = useDialog();
  const query = { path: file, limit: 128 << 10, look: true };
  const page = useLive(
    ["file", id, query],
    () => api.GET("/v1/sandboxes/{id}/files/page", { params: { path, query } }),
    { every: false },
  );
  return (
    <Dialog title={file} className="wide" light>
      {hasCode(page.error, "invalid") ? (
        <Notice
          action={
            folderHref && (
              <Link className="button small" href={folderHref} onClick={() => show(null)}>
                Open as a folder
              </Link>
            )
          }
        >
          This cannot be shown as text. Download it instead.
        </Notice>
      ) : (
        <Loaded query={page}>
          {({ content, size, nextOffset }) => (
            <>
              <div className="panel">
                <Scroller label="Content" className="tall">
                  {content || "This file is empty."}
                </Scroller>
              </div>
              {nextOffset && (
                <Notice>
                  This is the first {bytes(nextOffset)} of {bytes(size)}.
                </Notice>
              )}
            </>
          )}
        </Loaded>
      )}
    </Dialog>
  );
}
