import { Failure, type Sandbox } from "../api/client";
import { EditRules, reach } from "../setup/Egress";
import { SecretChoice } from "../setup/Secrets";
import { Button } from "../ui/Button";
import { Ask, useDialog } from "../ui/Dialog";
import type { Values } from "../ui/Form";
import { Chips, Facts, Section } from "../ui/Page";
import { useSandbox } from "./state";

/** Where a sandbox may connect, and with which secrets. */
export function Access({ sandbox }: { sandbox: Sandbox }) {
  const { mayAct } = useSandbox(sandbox);
  const show = useDialog();
  const { egress, secrets = [] } = sandbox;
  return (
    <Section title="Access">
      <Facts
        of={{
          ...reach(egress?.project, egress?.sandbox),
          Secrets: secrets.length > 0 ? <Chips of={secrets} /> : "None",
        }}
      />
      {mayAct && (
        <div className="row tight">
          <Button small onClick={() => show(<EditOwnRules sandbox={sandbox} />)}>
            Edit rules
          </Button>
          <Button small onClick={() => show(<InjectSecrets sandbox={sandbox} />)}>
            Inject secrets
          </Button>
        </div>
      )}
    </Section>
  );
}

export function EditOwnRules({ sandbox }: { sandbox: Sandbox }) {
  const { api, path } = useSandbox(sandbox);
  return (
    <EditRules
      title="The sandbox's egress rules"
      old={sandbox.egress?.sandbox}
      hint="A change holds at once. The project's rules hold as well."
      save={(body) => api.POST("/v1/sandboxes/{id}/egress", { params: { path }, body })}
    />
  );
}

export function InjectSecrets({ sandbox }: { sandbox: Sandbox }) {
  const { api, path } = useSandbox(sandbox);
  async function run(values: Values) {
    const names = values.ticked("secrets");
    if (names.length === 0) throw Failure.invalid("No secret is ticked.", "Tick one, or cancel.");
    await api.POST("/v1/sandboxes/{id}/secrets", { params: { path }, body: { names } });
  }
  return (
    <Ask title="Inject secrets" action="Inject" run={run}>
      <p>Its later commands get them as environment variables.</p>
      <SecretChoice
        without={sandbox.secrets}
        whenNone="The project has none that it lacks. An admin adds them in Setup."
      />
    </Ask>
  );
}
