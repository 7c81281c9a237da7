import { Lock, Moon, Power } from "lucide-react";
import type { Sandbox } from "../api/client";
import { useChange } from "../api/queries";
import { Button } from "../ui/Button";
import { Empty, Trouble } from "../ui/Notice";
import { isOver, rests, useSandbox } from "./state";

/** Stands in for a tab that needs a ready sandbox. `what` is such as "its files". */
export function Unavailable({ sandbox, what }: { sandbox: Sandbox; what: string }) {
  const { api, path, mayAct } = useSandbox(sandbox);
  const wake = useChange(() => api.POST("/v1/sandboxes/{id}/wake", { params: { path } }));
  if (isOver(sandbox)) {
    return (
      <Empty icon={Power} title="This sandbox has ended">
        Its timeline, artifacts and logs are still here.
      </Empty>
    );
  }
  if (!mayAct) {
    return (
      <Empty icon={Lock} title="You can only look">
        It takes the scope write to open {what} now.
      </Empty>
    );
  }
  const action = rests(sandbox) && (
    <Button busy={wake.isPending} onClick={() => wake.mutate()}>
      Wake it
    </Button>
  );
  return (
    <>
      <Trouble error={wake.error} />
      <Empty icon={Moon} title={`This sandbox is ${sandbox.status}`} action={action}>
        You can open {what} once it is ready.
      </Empty>
    </>
  );
}
