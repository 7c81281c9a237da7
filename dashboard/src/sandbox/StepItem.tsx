import {
  Camera,
  ChevronRight,
  CircleDot,
  Download,
  FileDiff,
  FilePen,
  FolderInput,
  FolderPlus,
  GitFork,
  Globe,
  Hammer,
  Hand,
  History,
  LockKeyhole,
  type LucideIcon,
  MessageSquare,
  Moon,
  MousePointer2,
  Plug,
  Power,
  Reply,
  Save,
  Server,
  Snowflake,
  Square,
  SquareTerminal,
  Sun,
  Timer,
  Trash2,
  Upload,
} from "lucide-react";
import { useState } from "react";
import type { Sandbox, Schemas } from "../api/client";
import { Button } from "../ui/Button";
import { useDialog } from "../ui/Dialog";
import { clock, count, duration, inLocalTime, moment, words } from "../ui/format";
import { Scroller } from "../ui/Output";
import { Status } from "../ui/Status";
import { Changes } from "./Changes";
import { CommandOutput } from "./CommandOutput";
import { Fork, Rewind, StopCommand } from "./dialogs";
import { useSandbox } from "./state";

type Step = Schemas["Step"];

const ICONS: Record<string, LucideIcon> = {
  start: Power,
  exec: SquareTerminal,
  finish: SquareTerminal,
  write: FilePen,
  edit: FilePen,
  upload: Upload,
  mkdir: FolderPlus,
  move: FolderInput,
  remove: Trash2,
  export: Download,
  build: Hammer,
  kill: Square,
  save: Save,
  rewind: History,
  fork: GitFork,
  renew: Timer,
  expose: Plug,
  wire: Plug,
  service: Server,
  shot: Camera,
  input: MousePointer2,
  control: MousePointer2,
  cdp: Globe,
  egress: Globe,
  secret: LockKeyhole,
  takeover: Hand,
  review: MessageSquare,
  answer: Reply,
  freeze: Snowflake,
  park: Moon,
  wake: Sun,
  stop: Square,
};

/** Their summary is a command or a path, not a sentence. */
const LITERAL = new Set([
  "exec",
  "build",
  "service",
  "scene",
  "write",
  "edit",
  "upload",
  "mkdir",
  "move",
  "remove",
  "export",
]);

export function StepItem({
  sandbox,
  step,
  latest,
}: {
  sandbox: Sandbox;
  step: Step;
  /** The latest command is open until the next, unless the reader has chosen, or has entered it. */
  latest: boolean;
}) {
  const { id, mayAct, urlOf } = useSandbox(sandbox);
  const show = useDialog();
  const [chosen, setOpen] = useState<boolean>();
  const open = chosen ?? latest;
  const { kind, summary, note, ok, execId, changes, hosts } = step;
  const Icon = ICONS[kind] ?? CircleDot;
  const running = ok === undefined && !sandbox.endedAt;
  const changed = changes?.total ?? 0;
  const hasMore = Boolean(execId) || changed > 0 || hosts.length > 0;
  const hasDisk = Boolean(step.checkpoint) || kind === "start" || (sandbox.checkpoints && !running);
  const title = LITERAL.has(kind) ? <code>{summary}</code> : inLocalTime(summary);
  const thumbnail = urlOf(`/v1/sandboxes/${id}/steps/${step.id}/thumbnail`);
  return (
    <li className={running ? "running" : ok === false ? "failed" : undefined}>
      <span className="marker" title={words(kind)}>
        <Icon />
      </span>
      <div className="step">
        {hasMore ? (
          <button
            type="button"
            className="step-title"
            aria-expanded={open}
            onClick={() => setOpen(!open)}
          >
            <span className="clamp">{title}</span>
            <ChevronRight />
          </button>
        ) : (
          <div className="step-title">
            <span className="clamp">{title}</span>
          </div>
        )}
        {note && <p className="prose-line">{note}</p>}
        <div className="step-foot">
          <Meta step={step} running={running} />
          {mayAct && (
            <div className="step-actions">
              {running && execId && kind !== "service" && (
                <Button
                  icon={Square}
                  small
                  onClick={() => show(<StopCommand sandbox={sandbox} execId={execId} />)}
                >
                  Cancel
                </Button>
              )}
              {hasDisk && (
                <>
                  <Button
                    icon={History}
                    small
                    onClick={() => show(<Rewind sandbox={sandbox} step={step} />)}
                  >
                    Rewind to here
                  </Button>
                  <Button
                    icon={GitFork}
                    small
                    onClick={() => show(<Fork sandbox={sandbox} step={step} />)}
                  >
                    Fork from here
                  </Button>
                </>
              )}
            </div>
          )}
        </div>
        {step.thumbnail && (
          <img
            className="thumbnail"
            src={thumbnail}
            loading="lazy"
            alt="The screen after this step"
          />
        )}
        {open && hasMore && (
          <div
            className="stack"
            onFocusCapture={() => setOpen(true)}
            onWheelCapture={() => setOpen(true)}
          >
            {execId && (step.command || summary.includes("\n") || summary.length > 120) && (
              <div className="panel">
                <div className="panel-title">command</div>
                <Scroller label="Command">{step.command ?? summary}</Scroller>
              </div>
            )}
            {execId && <CommandOutput sandbox={sandbox} execId={execId} />}
            {changes && changed > 0 && (
              <Changes sandbox={sandbox} stepId={step.id} changes={changes} />
            )}
            {hosts.length > 0 && <Hosts hosts={hosts} />}
          </div>
        )}
      </div>
    </li>
  );
}

function Meta({ step, running }: { step: Step; running: boolean }) {
  const { changes, hosts, exitCode, durationMs } = step;
  const refused = hosts.filter(({ allowed }) => !allowed).length;
  return (
    <div className="meta">
      {running && <Status of="running" />}
      {step.ok === false && <Status of={exitCode ? `exit ${exitCode}` : "failed"} tone="bad" />}
      <time dateTime={step.at} title={moment(step.at)}>
        {clock(step.at)}
      </time>
      <span>{step.kind}</span>
      <bdi>{step.actor}</bdi>
      {durationMs !== undefined && <span>{duration(durationMs)}</span>}
      {changes && changes.total > 0 && (
        <span>
          <FileDiff /> {count(changes.total, "path")}
        </span>
      )}
      {hosts.length > 0 && (
        <span className={refused > 0 ? "refused" : undefined}>
          <Globe /> {count(hosts.length, "host")}
          {refused > 0 && `, ${refused} refused`}
        </span>
      )}
    </div>
  );
}

function Hosts({ hosts }: Pick<Step, "hosts">) {
  const reasons = new Set(
    hosts.flatMap(({ host, reason }) => (reason ? `${host}: ${reason}` : [])),
  );
  return (
    <>
      <ul className="row" aria-label="Hosts contacted">
        {hosts.map(({ host, port, allowed }) => (
          <li key={`${host} ${port} ${allowed}`} className={allowed ? "chip" : "chip bad"}>
            {port === 0 ? host : `${host}:${port}`}
            {!allowed && " refused"}
          </li>
        ))}
      </ul>
      {[...reasons].slice(0, 3).map((reason) => (
        <p key={reason} className="faint fine">
          {reason}
        </p>
      ))}
    </>
  );
}
