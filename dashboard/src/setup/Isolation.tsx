import type { Schemas } from "../api/client";
import { useProject } from "../api/project";
import { useChange } from "../api/queries";
import { Choice } from "../ui/Form";
import { Trouble } from "../ui/Notice";
import { Section } from "../ui/Page";

type Level = Schemas["Project"]["minimumIsolation"];

/** Weakest first. */
export const ISOLATIONS: Record<Level, string> = {
  container: "Container",
  gvisor: "gVisor",
  microvm: "Virtual machine",
};

/** Offers a new sandbox the levels that its project allows. */
export function IsolationChoice() {
  const { project } = useProject();
  const all = Object.entries(ISOLATIONS);
  const least = all.findIndex(([level]) => level === project.minimumIsolation);
  return (
    <Choice
      label="Isolation"
      name="isolation"
      options={Object.fromEntries(all.slice(least))}
      hint="gVisor and a virtual machine give it a kernel of its own, and are slower. Docker needs a virtual machine."
    />
  );
}

export function MinimumIsolation() {
  const { api, project, may, refresh } = useProject();
  const change = useChange((minimumIsolation: Level) =>
    api.POST("/v1/project", { body: { minimumIsolation } }).finally(refresh),
  );
  return (
    <div className="card">
      <Section
        title="Isolation"
        about="A sandbox that runs with less gets it when it next wakes from parked, or is rewound."
      >
        <Choice
          label="Minimum isolation"
          options={ISOLATIONS}
          value={change.isPending ? change.variables : project.minimumIsolation}
          disabled={!may("owner")}
          hint={!may("owner") && "Only the owner of this installation can change it."}
          onChange={({ target }) => change.mutate(target.value as Level)}
        />
        <Trouble error={change.error} />
      </Section>
    </div>
  );
}
