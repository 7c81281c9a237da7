import { Eye, MousePointer2 } from "lucide-react";
import { useState } from "react";
import type { Sandbox } from "../api/client";
import { LiveScreen } from "../screen/LiveScreen";
import { Button } from "../ui/Button";
import { useSandbox } from "./state";
import { Unavailable } from "./Unavailable";

export default function Screen({ sandbox }: { sandbox: Sandbox }) {
  const { id, mayAct, urlOf } = useSandbox(sandbox);
  const [control, setControl] = useState(false);
  if (sandbox.status !== "ready") {
    if (control) setControl(false);
    return <Unavailable sandbox={sandbox} what="its screen" />;
  }
  return (
    <LiveScreen url={urlOf(`/v1/sandboxes/${id}/screen/live`, { control })} control={control}>
      {mayAct && (
        <Button icon={control ? Eye : MousePointer2} small onClick={() => setControl(!control)}>
          {control ? "Only watch" : "Take control"}
        </Button>
      )}
    </LiveScreen>
  );
}
