import { Power } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { result, type Schemas } from "../api/client";
import { useProject } from "../api/project";
import { useChange } from "../api/queries";
import { Button } from "../ui/Button";
import { Ask, Confirm, useDialog } from "../ui/Dialog";
import { Field, Form, type Values } from "../ui/Form";
import { Notice, Trouble } from "../ui/Notice";
import { Section } from "../ui/Page";
import { Status } from "../ui/Status";
import { Credits } from "./Credits";
import { ProjectEgress } from "./Egress";
import { MinimumIsolation } from "./Isolation";

export function ProjectSettings() {
  const { may } = useProject();
  return (
    <>
      {!may("admin") && <Notice>Only an admin of the project can change these.</Notice>}
      <Credits />
      <ProjectEgress />
      <MinimumIsolation />
      <Previews />
      {may("admin") && <Webhook />}
      <Switch />
    </>
  );
}

function useProjectChange() {
  const { api, refresh } = useProject();
  return useChange((body: Schemas["ProjectChange"]) =>
    api.POST("/v1/project", { body }).finally(refresh),
  );
}

function Previews() {
  const { project, may } = useProject();
  const change = useProjectChange();
  const limited = change.isPending ? !project.membersOnlyPreviews : project.membersOnlyPreviews;
  return (
    <div className="card">
      <Section
        title="Previews"
        about="Otherwise anyone who has a preview's link can open it. A review's link works either way."
      >
        <label className="row">
          <input
            type="checkbox"
            checked={limited}
            disabled={!may("admin")}
            onChange={({ target }) => change.mutate({ membersOnlyPreviews: target.checked })}
          />
          Limit previews to signed-in members
        </label>
        <Trouble error={change.error} />
      </Section>
    </div>
  );
}

function Webhook() {
  const { api, project, refresh } = useProject();
  const saved = project.webhookUrl ?? "";
  const [typed, setTyped] = useState(saved);
  const change = useProjectChange();
  const test = useChange(() => api.POST("/v1/project/webhook/test").finally(refresh));
  function save() {
    test.reset();
    change.mutate({ webhookUrl: typed });
  }
  return (
    <div className="card">
      <Section
        title="Webhook"
        about="Announces each review and takeover, with its link. An ntfy topic or a Slack webhook takes it as it is."
      >
        <Form className="row bottom" onValues={save}>
          <Field
            label="Webhook URL"
            inputMode="url"
            placeholder="https://ntfy.sh/your-topic"
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
          <Button type="submit" busy={change.isPending}>
            Save
          </Button>
          <Button
            disabled={!saved || typed.trim() !== saved}
            busy={test.isPending}
            onClick={() => test.mutate()}
          >
            Send a test
          </Button>
        </Form>
        <Trouble error={change.error ?? test.error} />
        {test.isSuccess && <Notice>The test arrived.</Notice>}
        {test.isIdle && change.isSuccess && <Notice>Saved.</Notice>}
        {test.isIdle && project.webhookProblem && (
          <Notice tone="warning">
            The last announcement did not arrive. {project.webhookProblem}
          </Notice>
        )}
      </Section>
    </div>
  );
}

function Switch() {
  const { api, project, may, refresh } = useProject();
  const show = useDialog();
  const turnOn = useChange(() => result(api.POST("/v1/project/on")).finally(refresh));
  const button = project.on ? (
    <Button icon={Power} tone="danger" onClick={() => show(<TurnOff />)}>
      Turn off
    </Button>
  ) : (
    <Button icon={Power} tone="primary" busy={turnOn.isPending} onClick={() => turnOn.mutate()}>
      Turn on
    </Button>
  );
  return (
    <div className="card">
      <Section
        title="On and off"
        about={
          project.on
            ? "Turning it off stops its sandboxes, and deletes their artifacts and history."
            : "No sandbox starts until it is turned on."
        }
        actions={may("admin") && button}
      >
        <div className="row">
          {project.name}{" "}
          <Status of={project.on ? "on" : "off"} tone={project.on ? "good" : "plain"} />
        </div>
        <Trouble error={turnOn.error} />
        {project.on && turnOn.data?.notice && (
          <Notice tone="warning">
            {turnOn.data.notice} <Link href="/setup/host">See the host's health.</Link>
          </Notice>
        )}
      </Section>
    </div>
  );
}

export function TurnOff() {
  const { api, project, refresh } = useProject();
  const [confirm, setConfirm] = useState("");
  return (
    <Confirm
      title={`Turn ${project.name} off?`}
      action="Turn off"
      disabled={confirm.trim().toLowerCase() !== project.name}
      run={(dryRun) => api.POST("/v1/project/off", { body: { confirm, dryRun } })}
      done={refresh}
    >
      <Field
        label={`Type ${project.name} to confirm`}
        value={confirm}
        onChange={({ target }) => setConfirm(target.value)}
        autoFocus
      />
    </Confirm>
  );
}

export function NewProject() {
  const { api, refresh } = useProject();
  const [, navigate] = useLocation();
  async function run(values: Values) {
    const { name } = await result(
      api.POST("/v1/projects", { body: { name: values.exact("name") } }),
    );
    await refresh();
    navigate(`~/p/${name}`);
  }
  return (
    <Ask title="Create project" action="Create" run={run}>
      <Field
        label="Name"
        name="name"
        required
        hint="Letters, digits, hyphens and underscores. It gets its own sandboxes, keys and members."
      />
    </Ask>
  );
}
