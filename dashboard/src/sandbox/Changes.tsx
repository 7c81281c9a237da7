import { ChevronRight } from "lucide-react";
import { hasCode, type Sandbox, type Schemas } from "../api/client";
import { useLive } from "../api/queries";
import { count } from "../ui/format";
import { Trouble } from "../ui/Notice";
import { Scroller } from "../ui/Output";
import { useSandbox } from "./state";

type FileChanges = Schemas["FileChanges"];

interface Diff {
  path: string;
  lines: string[];
  fate?: "added" | "deleted";
}

const KINDS = ["added", "modified", "deleted"] as const;

const MAX_OPEN_DIFFS = 3;

export function Paths({ changes, most = 200 }: { changes: FileChanges; most?: number }) {
  const listed = KINDS.flatMap((kind) => changes[kind].map((path) => ({ kind, path }))).slice(
    0,
    most,
  );
  return (
    <div className="panel">
      <div className="panel-title">{count(changes.total, "changed path")}</div>
      <Scroller label="Changed paths" className="paths">
        {listed.map(({ kind, path }) => (
          <span key={path} className="line">
            <span className={kind}>{kind.padEnd(9)}</span>
            {path}
          </span>
        ))}
        {changes.total > listed.length && (
          <span className="line faint">
            and {(changes.total - listed.length).toLocaleString()} more
          </span>
        )}
      </Scroller>
    </div>
  );
}

export function Changes({
  sandbox,
  stepId,
  changes,
}: {
  sandbox: Sandbox;
  stepId: string;
  changes: FileChanges;
}) {
  const { api, id, may, mayAct } = useSandbox(sandbox);
  const diff = useLive(
    ["diff", stepId],
    () => api.GET("/v1/sandboxes/{id}/steps/{stepId}/diff", { params: { path: { id, stepId } } }),
    { every: false, enabled: mayAct },
  );
  const gone = may("write") && (!mayAct || hasCode(diff.error, "not_found"));
  const files = diff.data ? split(diff.data.patch + (diff.data.outsidePatch ?? "")) : [];
  // What changes outside the workspace is mostly caches and logs.
  const own = files.filter(({ path }) => !path.startsWith("/"));
  const diffsSayAll = files.filter(({ lines }) => lines.length > 0).length === changes.total;
  return (
    <>
      {!diffsSayAll && <Paths changes={changes} />}
      {files.map((file) => (
        <FileDiff
          key={file.path}
          {...file}
          open={own.length <= MAX_OPEN_DIFFS && own.includes(file)}
        />
      ))}
      {diff.data?.truncated && (
        <p className="faint fine">Some files are too large or too many to show.</p>
      )}
      {gone && !diff.data ? (
        <p className="faint fine">The diffs went with this step's checkpoints.</p>
      ) : (
        <Trouble error={!gone && diff.error} retry={diff.refetch} />
      )}
    </>
  );
}

/** A removed line can look like a header, so each hunk is read by the length that it states. */
function split(patch: string): Diff[] {
  const files: Diff[] = [];
  let [removed, added] = [0, 0];
  for (const line of patch.split("\n").slice(0, -1)) {
    const file = files.at(-1);
    const inHunk = removed > 0 || added > 0 || line.startsWith("\\");
    if (inHunk) {
      if (/^[ -]/.test(line)) removed--;
      if (/^[ +]/.test(line)) added--;
      file?.lines.push(line);
    } else if (line.startsWith("--- ")) {
      files.push({ path: pathIn(line), lines: [] });
    } else if (file && line.startsWith("+++ ")) {
      if (file.path === "/dev/null") [file.path, file.fate] = [pathIn(line), "added"];
      else if (pathIn(line) === "/dev/null") file.fate = "deleted";
    } else {
      const lengths = line.match(/^@@ -\d+,(\d+) \+\d+,(\d+)/);
      [removed, added] = [Number(lengths?.[1]), Number(lengths?.[2])];
      file?.lines.push(line);
    }
  }
  return files;
}

function pathIn(header: string): string {
  return header
    .slice(4)
    .replace(/^"(.*)"$/, "$1")
    .replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)))
    .replace(/^[ab]\//, "");
}

const MARKS: Record<string, string> = { "+": "plus", "-": "minus", "@": "faint", "\\": "faint" };

function FileDiff({ path, lines, fate, open }: Diff & { open: boolean }) {
  const [plus = 0, minus = 0] = ["+", "-"].map(
    (mark) => lines.filter((line) => line.startsWith(mark)).length,
  );
  // One element for each run of alike lines, since a patch can have many thousands.
  const runs: { at: number; mark: string; text: string }[] = [];
  for (const [at, line] of lines.entries()) {
    const mark = MARKS[line.charAt(0)] ?? "";
    const last = runs.at(-1);
    if (last?.mark === mark) last.text += `\n${line}`;
    else runs.push({ at, mark, text: line });
  }
  return (
    lines.length > 0 && (
      <details className="panel" open={open}>
        <summary className="panel-title">
          <ChevronRight />
          <span className="grow">{path}</span>
          {fate && <span className={fate}>{fate}</span>}
          {plus > 0 && <span className="added">+{plus}</span>}
          {minus > 0 && <span className="deleted">−{minus}</span>}
        </summary>
        <Scroller label={`Diff of ${path}`} className="diff">
          {runs.map(({ at, mark, text }) => (
            <span key={at} className={`line ${mark}`}>
              {text}
            </span>
          ))}
        </Scroller>
      </details>
    )
  );
}
