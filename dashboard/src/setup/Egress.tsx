import { useId, useState } from "react";
import type { Schemas } from "../api/client";
import { useProject } from "../api/project";
import { useLive } from "../api/queries";
import { Button } from "../ui/Button";
import { Ask, Dialog, useDialog } from "../ui/Dialog";
import { Choice, CodeField, type Values } from "../ui/Form";
import { Loaded } from "../ui/Notice";
import { Chips, Facts, Section } from "../ui/Page";

type Rules = Schemas["EgressRules"];

const MODES = {
  open: "Open: the public internet",
  allowlist: "Allowlist: only what is listed",
  none: "None: no way out",
};

const isShut = ({ mode, allow = [] }: Rules) =>
  mode === "none" || (mode === "allowlist" && allow.length === 0);

/** For Facts: where a connection may go that must pass both sets of rules. */
export function reach(project: Rules = {}, own: Rules = {}) {
  const both = [own, project];
  if (both.some(isShut)) return { Reaches: "Nowhere" };
  const [first, second] = both.filter(({ mode }) => mode === "allowlist").map(({ allow }) => allow);
  const denied = [...new Set(both.flatMap(({ deny = [] }) => deny))];
  return {
    ...(first ? { "Reaches only": <Chips of={first} /> } : { Reaches: "The public internet" }),
    "If also in": second && <Chips of={second} />,
    Never: denied.length > 0 ? <Chips of={denied} tone="bad" /> : undefined,
  };
}

/** It reads the rules afresh, since saving replaces them whole. */
export function EditProjectRules() {
  const { api } = useProject();
  const title = "The project's egress rules";
  const query = useLive(
    ["egress", useId()],
    (signal) => api.GET("/v1/project/egress", { signal }),
    { every: false },
  );
  if (!query.data) {
    return (
      <Dialog title={title}>
        <Loaded query={query}>{() => null}</Loaded>
      </Dialog>
    );
  }
  return (
    <EditRules
      title={title}
      old={query.data}
      hint="A change holds at once, also for open connections."
      save={(body) => api.POST("/v1/project/egress", { body })}
    />
  );
}

export function ProjectEgress() {
  const { api, may } = useProject();
  const show = useDialog();
  const query = useLive(["egress"], (signal) => api.GET("/v1/project/egress", { signal }), {
    every: 10_000,
  });
  return (
    <div className="card">
      <Section
        title="Egress"
        about="Where its sandboxes may connect. Each can narrow this, and none can widen it."
        actions={
          may("admin") && <Button onClick={() => show(<EditProjectRules />)}>Edit rules</Button>
        }
      >
        <Loaded query={query}>{(rules) => <Facts of={reach(rules)} />}</Loaded>
      </Section>
    </div>
  );
}

export function EditRules({
  title,
  old,
  hint,
  save,
}: {
  title: string;
  old?: Rules;
  hint: string;
  save(rules: Rules): Promise<unknown>;
}) {
  const [mode, setMode] = useState(old?.mode ?? "open");
  const run = (values: Values) =>
    save({
      mode,
      allow: mode === "allowlist" ? values.list("allow") : [],
      deny: values.list("deny"),
    });
  return (
    <Ask title={title} action="Save" run={run}>
      <Choice
        label="Mode"
        options={MODES}
        value={mode}
        onChange={({ target }) => setMode(target.value as typeof mode)}
        hint={hint}
      />
      <div hidden={mode !== "allowlist"}>
        <CodeField
          label="Allow"
          name="allow"
          rows={6}
          defaultValue={old?.allow?.join("\n")}
          placeholder={"github.com\n*.npmjs.org:443"}
          hint="Package registries and mirrors must be listed too."
        />
      </div>
      <div hidden={mode === "none"}>
        <CodeField
          label="Deny"
          name="deny"
          defaultValue={old?.deny?.join("\n")}
          placeholder="203.0.113.0/24"
          hint="Names, wildcards, addresses or ranges, each with an optional :port."
        />
      </div>
    </Ask>
  );
}
