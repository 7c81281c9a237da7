import { useLocation } from "wouter";
import { Failure, result, type Sandbox, type Schemas } from "../api/client";
import { Ask, Confirm, Next } from "../ui/Dialog";
import { Field, TextField, type Values } from "../ui/Form";
import { Notice } from "../ui/Notice";
import { ShareDialog } from "../ui/ShareDialog";
import { Paths } from "./Changes";
import { useSandbox } from "./state";

interface Props {
  sandbox: Sandbox;
}

type Step = Schemas["Step"];

export function Terminate({ sandbox }: Props) {
  const { api, id, path } = useSandbox(sandbox);
  return (
    <Confirm
      title={`Terminate ${sandbox.name ?? id}?`}
      action="Terminate"
      run={(dryRun) => api.DELETE("/v1/sandboxes/{id}", { params: { path, query: { dryRun } } })}
    />
  );
}

export function Park({ sandbox }: Props) {
  const { api, path } = useSandbox(sandbox);
  return (
    <Ask
      title="Park this sandbox?"
      action="Park"
      danger
      run={() => api.POST("/v1/sandboxes/{id}/park", { params: { path } })}
    >
      <p>Its running processes end, and its files stay. The next call that acts wakes it.</p>
    </Ask>
  );
}

export function CancelExecution({ sandbox, execution }: Props & { execution: string }) {
  const { api, id } = useSandbox(sandbox);
  return (
    <Confirm
      title="Cancel this execution?"
      action="Cancel execution"
      run={(dryRun) =>
        api.DELETE("/v1/sandboxes/{id}/executions/{execution}", {
          params: { path: { id, execution }, query: { dryRun } },
        })
      }
    />
  );
}

/** An execution is a command too, whose cancel may end its sandbox. */
export function StopCommand({ sandbox, execId }: Props & { execId: string }) {
  const { api, id } = useSandbox(sandbox);
  async function run(dryRun: boolean) {
    const query = { dryRun };
    try {
      return await api.DELETE("/v1/sandboxes/{id}/executions/{execution}", {
        params: { path: { id, execution: execId }, query },
      });
    } catch (error) {
      if (!(error instanceof Failure && error.problem.code === "not_found")) throw error;
      if (!dryRun)
        await api.DELETE("/v1/sandboxes/{id}/processes/{execId}", {
          params: { path: { id, execId } },
        });
      return {
        data: {
          wouldLose:
            "This command, and every process that it started. The sandbox and its files would stay.",
        },
      };
    }
  }
  return (
    <Confirm<{ wouldLose?: string }>
      title="Cancel this command?"
      action="Cancel command"
      run={run}
    />
  );
}

function After({ step }: { step: Step }) {
  return (
    <p className="faint clamp">
      With the files as they were just after: <code>{step.summary}</code>
    </p>
  );
}

export function Rewind({ sandbox, step }: Props & { step: Step }) {
  const { api, path } = useSandbox(sandbox);
  return (
    <Confirm
      title="Rewind to here?"
      action="Rewind"
      run={(dryRun) =>
        api.POST("/v1/sandboxes/{id}/rewind", {
          params: { path },
          body: { checkpoint: step.id, dryRun },
        })
      }
    >
      {({ changes, exact }) => (
        <>
          <After step={step} />
          {!exact && (
            <Notice tone="warning">
              A command still ran at that moment, so its files may be half written.
            </Notice>
          )}
          {changes && changes.total > 0 && <Paths changes={changes} most={8} />}
        </>
      )}
    </Confirm>
  );
}

export function Fork({ sandbox, step }: Props & { step?: Step }) {
  const { api, path } = useSandbox(sandbox);
  const [, navigate] = useLocation();
  async function run(values: Values) {
    const body = { checkpoint: step?.id, name: values.text("name") };
    const { sandboxes } = await result(
      api.POST("/v1/sandboxes/{id}/fork", { params: { path }, body }),
    );
    navigate(`/sandboxes/${sandboxes[0]?.id}`);
  }
  return (
    <Ask title={step ? "Fork from here" : "Fork"} action="Fork" run={run}>
      <p>A new sandbox gets these files, and this one runs on.</p>
      {step && <After step={step} />}
      <Field label="Name" name="name" placeholder="Optional" />
    </Ask>
  );
}

export function SaveSnapshot({ sandbox }: Props) {
  const { api, path } = useSandbox(sandbox);
  return (
    <Ask
      title="Save a snapshot"
      action="Save"
      run={(values) =>
        api.POST("/v1/sandboxes/{id}/checkpoints", {
          params: { path },
          body: { name: values.text("name") },
        })
      }
    >
      <Field
        label="Name"
        name="name"
        required
        hint="It outlives the sandbox, and new ones can start from it."
      />
    </Ask>
  );
}

export function Renew({ sandbox }: Props) {
  const { api, path } = useSandbox(sandbox);
  async function run(values: Values) {
    const seconds = (name: string) => (values.text(name) === "0" ? 0 : values.time(name, 60));
    const idle = seconds("idle");
    await api.POST("/v1/sandboxes/{id}/renew", {
      params: { path },
      body: { ttlSeconds: seconds("lifetime"), idleTimeoutMin: idle && idle / 60 },
    });
  }
  return (
    <Ask title="Change deadlines" action="Change" run={run}>
      <p className="faint">Both count from now. 0 removes one.</p>
      <div className="pair">
        <Field
          label="Lifetime in minutes"
          name="lifetime"
          inputMode="decimal"
          placeholder="As it is"
        />
        <Field
          label="Idle timeout in minutes"
          name="idle"
          inputMode="decimal"
          placeholder="As it is"
        />
      </div>
    </Ask>
  );
}

export function AskForReview({ sandbox }: Props) {
  const { api, path } = useSandbox(sandbox);
  async function run(values: Values) {
    const body = { what: values.text("what"), waitSec: 0 };
    const review = await result(api.POST("/v1/sandboxes/{id}/reviews", { params: { path }, body }));
    return new Next(<ShareReview review={review} />);
  }
  return (
    <Ask title="Ask for a review" action="Make the link" run={run}>
      <TextField
        label="What should they try?"
        name="what"
        maxLength={4000}
        defaultValue={sandbox.goal}
      />
    </Ask>
  );
}

export function ShareReview({ review }: { review: Schemas["Review"] }) {
  const subject = review.open === "web" ? "the app" : "the sandbox's whole screen";
  return (
    <ShareDialog
      title="Share this review"
      url={review.shareUrl ?? ""}
      about={`Whoever has the link can use ${subject} and answer, with no sign-in.`}
    />
  );
}
