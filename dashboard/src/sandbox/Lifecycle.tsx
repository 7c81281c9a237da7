import type { Sandbox } from "../api/client";
import { duration, inLocalTime, moment, words } from "../ui/format";
import { Countdown } from "../ui/Time";
import { rests } from "./state";

const STAGES: Partial<Record<Sandbox["status"], number>> = {
  queued: 0,
  starting: 1,
  ready: 2,
  frozen: 2,
  parked: 2,
};

export function Lifecycle({ sandbox }: { sandbox: Sandbox }) {
  const { status, statusReason, runtimeMs, expiresAt, endedAt } = sandbox;
  const now = STAGES[status] ?? 3;
  const stages = [
    "Queued",
    "Starting",
    rests(sandbox) ? words(status) : "Ready",
    now === 3 ? words(status) : "Ended",
  ];
  const reached = (at: number) => at < now && (at < 2 || runtimeMs > 0);
  return (
    <div className="lifecycle card">
      <ol aria-label="Lifecycle" data-status={status}>
        {stages.map((stage, at) => (
          <li
            key={stage}
            className={reached(at) ? "past" : undefined}
            aria-current={at === now ? "step" : undefined}
          >
            {stage}
          </li>
        ))}
      </ol>
      <dl>
        <div>
          <dt>Runtime</dt>
          <dd>{duration(runtimeMs)}</dd>
        </div>
        <div>
          <dt>{endedAt ? "Finished" : "Lifetime left"}</dt>
          <dd>
            {endedAt ? moment(endedAt) : expiresAt ? <Countdown to={expiresAt} /> : "No limit"}
          </dd>
        </div>
      </dl>
      {statusReason && <p className="faint">{inLocalTime(statusReason)}</p>}
    </div>
  );
}
