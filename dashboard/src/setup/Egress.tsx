import { useState } from "react";
import type { Schemas } from "../api/client";
import { useProject } from "../api/project";
import { useLive } from "../api/queries";
import { Button } from "../ui/Button";
import { Ask, useDialog } from "../ui/Dialog";
import { Choice, TextField, type Values } from "../ui/Form";
import { Loaded } from "../ui/Notice";
import { Section } from "../ui/Page";

type Rules = Schemas["EgressRules"];

const MODES = {
  open: "Open: the public internet",
  allowlist: "Allowlist: only what is listed",
  none: "None: no way out",
};

export function describeRules({ mode, allow = [], deny = [] }: Rules = {}): string {
  const but = deny.length > 0 ? `, but not ${deny.join(", ")}` : "";
  if (mode === "none" || (mode === "allowlist" && allow.length === 0)) return "Nowhere";
  return (mode === "allowlist" ? `Only ${allow.join(", ")}` : "The public internet") + but;
}

export function ProjectEgress() {
  const { api, may } = useProject();
  const show = useDialog();
  const query = useLive(["egress"], (signal) => api.GET("/v1/project/egress", { signal }), {
    every: 10_000,
  });
  const edit = () =>
    show(
      <EditRules
        title="The project's egress rules"
        old={query.data}
        save={(body) => api.POST("/v1/project/egress", { body })}
      />,
    );
  return (
    <div className="card">
      <Section
        title="Egress"
        about="Where its sandboxes may connect. Each can narrow this, and none can widen it."
        actions={may("admin") && query.data && <Button onClick={edit}>Edit rules</Button>}
      >
        <Loaded query={query}>
          {(rules) => <p className="prose-line">{describeRules(rules)}</p>}
        </Loaded>
      </Section>
    </div>
  );
}

export function EditRules({
  title,
  old,
  save,
}: {
  title: string;
  old?: Rules;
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
        hint="A change holds at once, also for open connections."
      />
      <div hidden={mode !== "allowlist"}>
        <TextField
          label="Allow"
          name="allow"
          className="mono"
          defaultValue={old?.allow?.join("\n")}
          placeholder={"github.com\n*.npmjs.org:443"}
          hint="Package registries and mirrors must be listed too."
        />
      </div>
      <div hidden={mode === "none"}>
        <TextField
          label="Deny"
          name="deny"
          className="mono"
          defaultValue={old?.deny?.join("\n")}
          placeholder="203.0.113.0/24"
          hint="Names, wildcards, addresses or ranges, each with an optional :port."
        />
      </div>
    </Ask>
  );
}
