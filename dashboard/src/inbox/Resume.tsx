import { useMutation, useQueryClient } from "@tanstack/react-query";
import { result, type Schemas } from "../api/client";
import { useProject } from "../api/project";
import { Button } from "../ui/Button";
import { Notice, Trouble } from "../ui/Notice";

type Resume = Schemas["Resume"];

export const needsApproval = ({ resume }: { resume?: Resume }) =>
  resume?.state === "needs_approval";

/** Whether its report gets no further without a person. */
export const isHeldUp = ({ resume }: { resume?: Resume }) =>
  ["needs_approval", "failed", "uncertain"].includes(resume?.state ?? "");

/** Whether the agent will be resumed, or what became of the report. */
export function ResumeNotice({ of }: { of: Resume }) {
  const fine = ["will_resume", "queued", "running", "delivered", "dismissed"].includes(of.state);
  return <Notice tone={fine ? "info" : "warning"}>{of.text}</Notice>;
}

/** A member's choice about a guest's report. */
export function Approval({ reportId }: { reportId: string }) {
  const { api, may } = useProject();
  const queries = useQueryClient();
  const decide = useMutation({
    mutationFn: (verb: "approve" | "dismiss") =>
      result(api.POST(`/v1/reports/{reportId}/${verb}`, { params: { path: { reportId } } })),
    onSettled: () => queries.invalidateQueries(),
  });
  const sending = (verb: string) => decide.isPending && decide.variables === verb;
  return (
    may("write") && (
      <>
        <div className="row">
          <Button tone="primary" busy={sending("approve")} onClick={() => decide.mutate("approve")}>
            Send to the agent
          </Button>
          <Button busy={sending("dismiss")} onClick={() => decide.mutate("dismiss")}>
            Dismiss
          </Button>
          <span className="faint fine">The agent acts on it on the computer where it runs.</span>
        </div>
        <Trouble error={decide.error} />
      </>
    )
  );
}
