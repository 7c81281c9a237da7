import type { Sandbox } from "../api/client";
import { describeRules, EditRules } from "../setup/Egress";
import { SecretChoice } from "../setup/Secrets";
import { Button } from "../ui/Button";
import { Ask, useDialog } from "../ui/Dialog";
import { Facts, Section } from "../ui/Page";
import { useSandbox } from "./state";

/** Where a sandbox may connect, and with which secrets. */
export function Access({ sandbox }: { sandbox: Sandbox }) {
  const { api, path, mayAct } = useSandbox(sandbox);
  const show = useDialog();
  const { egress, secrets } = sandbox;
  const [project, own] = [describeRules(egress?.project), describeRules(egress?.sandbox)];
  const bothNarrow = project !== describeRules() && own !== describeRules();

  const editRules = (
    <EditRules
      title="The sandbox's egress rules"
      old={egress?.sandbox}
      save={(body) => api.POST("/v1/sandboxes/{id}/egress", { params: { path }, body })}
    />
  );
  const inject = (
    <Ask
      title="Inject secrets"
      action="Inject"
      run={(values) =>
        api.POST("/v1/sandboxes/{id}/secrets", {
          params: { path },
          body: { names: values.ticked("secrets") },
        })
      }
    >
      <p>Its later commands get them as environment variables.</p>
      <SecretChoice without={secrets} whenNone="There are no more. An admin adds them in Setup." />
    </Ask>
  );

  return (
    <Section title="Access">
      <Facts
        of={{
          Reaches: own === describeRules() ? project : own,
          "Within the project's": bothNarrow ? project : undefined,
          Secrets: secrets?.join(", ") ?? "None",
        }}
      />
      {mayAct && (
        <div className="row tight">
          <Button small onClick={() => show(editRules)}>
            Edit rules
          </Button>
          <Button small onClick={() => show(inject)}>
            Inject secrets
          </Button>
        </div>
      )}
    </Section>
  );
}
