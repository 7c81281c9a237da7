import { words } from "./format";

type Tone = "good" | "busy" | "rest" | "warning" | "bad" | "plain";

const TONES: Record<string, Tone> = {
  ready: "good",
  succeeded: "good",
  approved: "good",
  active: "good",
  ok: "good",
  running: "busy",
  queued: "busy",
  starting: "busy",
  stopping: "busy",
  archiving: "busy",
  restoring: "busy",
  frozen: "rest",
  parked: "rest",
  retained: "rest",
  pending: "warning",
  waiting: "warning",
  retrying: "warning",
  warning: "warning",
  changes_requested: "warning",
  timed_out: "bad",
  failed: "bad",
  interrupted: "bad",
};

/** Any of the server's states, in a word and a colour. */
export function Status({ of, tone = TONES[of] ?? "plain" }: { of: string; tone?: Tone }) {
  return <span className={`status ${tone}`}>{of === "ok" ? "OK" : words(of)}</span>;
}
