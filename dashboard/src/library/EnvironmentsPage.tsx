import { Braces, Plus, X } from "lucide-react";
import { useState } from "react";
import { Failure, result, type Schemas } from "../api/client";
import { useProject } from "../api/project";
import { useLive } from "../api/queries";
import { SecretChoice } from "../setup/Secrets";
import { Button } from "../ui/Button";
import { Ask, useDialog } from "../ui/Dialog";
import { CodeField, Field, type Values } from "../ui/Form";
import { Named, Shelf } from "./Shelf";

export function EnvironmentsPage() {
  const { api, may } = useProject();
  const show = useDialog();
  const query = useLive(["environments"], (signal) => api.GET("/v1/environments", { signal }), {
    every: 5000,
  });
  return (
    <Shelf
      title="Environments"
      about="Variables, secrets and private endpoints that a sandbox may reach, under one name."
      icon={Braces}
      whenEmpty="The owner creates one, and an agent starts a sandbox in it by its name."
      add={
        may("owner") && (
          <Button icon={Plus} tone="primary" onClick={() => show(<EditEnvironment />)}>
            Create environment
          </Button>
        )
      }
      query={{ ...query, data: query.data?.environments }}
      name={({ name }) => name}
      source={({ name }) => ({ environment: name })}
      more={(row) =>
        may("owner") && (
          <Button small onClick={() => show(<EditEnvironment old={row} />)}>
            Edit
          </Button>
        )
      }
      removal={{
        scope: "owner",
        run: ({ name }, dryRun) =>
          api.DELETE("/v1/environments/{environment}", {
            params: { path: { environment: name }, query: { dryRun } },
          }),
      }}
      columns={[
        {
          title: "Name",
          kind: "wide",
          cell: ({ name, env = {}, secrets = [] }) => (
            <Named
              name={name}
              detail={[...Object.keys(env), ...secrets].join(", ") || "No variables"}
            />
          ),
        },
        {
          title: "Endpoints",
          cell: ({ endpoints = [] }) => (
            <div className="clip reason">{endpoints.join(", ") || "–"}</div>
          ),
        },
      ]}
    />
  );
}

export function EditEnvironment({ old }: { old?: Schemas["Environment"] }) {
  const { api } = useProject();
  const had = Object.entries(old?.env ?? {});
  const [rows, setRows] = useState(had.length > 0 ? [...had.keys()] : [0]);
  async function run(values: Values) {
    const name = values.text("name") ?? "";
    const { environments } = await result(api.GET("/v1/environments"));
    if (!old && environments.some((each) => each.name === name.toLowerCase())) {
      throw Failure.invalid(
        `There is an environment named ${name} already.`,
        "Edit that one, or choose another name.",
      );
    }
    const variables = rows
      .map((row) => [values.text(`name ${row}`) ?? "", values.exact(`value ${row}`)])
      .filter(([key, value]) => key || value);

    await api.POST("/v1/environments", {
      body: {
        name,
        env: Object.fromEntries(variables),
        endpoints: values.list("endpoints"),
        secrets: values.ticked("secrets"),
      },
    });
  }
  return (
    <Ask title={old ? `Edit ${old.name}` : "Create environment"} action="Save" run={run} wide>
      <Field label="Name" name="name" required defaultValue={old?.name} readOnly={Boolean(old)} />
      <fieldset className="field">
        <legend>Variables</legend>
        {rows.map((row, at) => (
          <div key={row} className="row tight">
            <input
              className="mono grow"
              aria-label={`Name of variable ${at + 1}`}
              name={`name ${row}`}
              placeholder="NAME"
              defaultValue={had[row]?.[0]}
              autoComplete="off"
            />
            <textarea
              className="mono grow"
              aria-label={`Value of variable ${at + 1}`}
              name={`value ${row}`}
              placeholder="value"
              defaultValue={had[row]?.[1]}
              rows={1}
            />
            <Button
              icon={X}
              label={`Remove variable ${at + 1}`}
              tone="quiet"
              onClick={() => setRows(rows.toSpliced(at, 1))}
            />
          </div>
        ))}
        <div className="spread">
          <small>They are stored and shown as plain text.</small>
          <Button
            icon={Plus}
            small
            onClick={() => setRows([...rows, Math.max(had.length, ...rows) + 1])}
          >
            Add a variable
          </Button>
        </div>
      </fieldset>
      <SecretChoice ticked={old?.secrets} />
      <CodeField
        label="Private endpoints"
        name="endpoints"
        defaultValue={old?.endpoints?.join("\n")}
        placeholder="db.internal:5432"
        hint="One host:port to a line."
      />
    </Ask>
  );
}
