import type { Sandbox } from "../api/client";
import { When } from "../ui/Time";
import { isOver } from "./state";

/** Who acted in a sandbox last, and whether they are still at it. */
export function Worker({ of: sandbox }: { of: Sandbox }) {
  const { name, state } = sandbox.agent;
  return (
    <>
      <div className="clip who">{name}</div>
      {!isOver(sandbox) && (
        <div className={state === "working" ? "working" : "faint"}>
          {state === "untracked" ? <When at={sandbox.lastUsedAt} /> : state}
        </div>
      )}
    </>
  );
}
