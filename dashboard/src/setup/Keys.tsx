import { KeyRound, Plus } from "lucide-react";
import { result, type Schemas, type Scope } from "../api/client";
import { SCOPE_MEANINGS, useProject } from "../api/project";
import { useLive } from "../api/queries";
import { Named } from "../library/Shelf";
import { Button } from "../ui/Button";
import { Snippet } from "../ui/Copy";
import { Ask, Dialog, Next, useDialog } from "../ui/Dialog";
import { Choice, Field, type Values } from "../ui/Form";
import { Empty, Loaded } from "../ui/Notice";
import { Section } from "../ui/Page";
import { type Column, Table } from "../ui/Table";
import { When } from "../ui/Time";

/** Offers no scope above the member's own. */
export function ScopeChoice({ without }: { without?: Scope }) {
  const { may } = useProject();
  const offered = Object.entries(SCOPE_MEANINGS).filter(
    ([scope]) => scope !== without && may(scope as Scope),
  );
  return (
    <Choice label="Scope" name="scope" defaultValue="write" options={Object.fromEntries(offered)} />
  );
}

export function Keys() {
  const { api, project } = useProject();
  const show = useDialog();
  const query = useLive(["keys"], (signal) => api.GET("/v1/keys", { signal }), { every: 10_000 });
  const revoke = ({ id: keyId, name }: Schemas["ApiKey"]) => (
    <Ask
      title={`Revoke ${name}?`}
      action="Revoke"
      danger
      run={() => api.DELETE("/v1/keys/{keyId}", { params: { path: { keyId } } })}
    >
      <p>
        Whatever uses it is refused from its next call, and the download and upload links that it
        made stop working.
      </p>
    </Ask>
  );
  const columns: Column<Schemas["ApiKey"]>[] = [
    { title: "Name", kind: "wide", cell: ({ name, id }) => <Named name={name} detail={id} /> },
    { title: "Scope", cell: ({ scope }) => <span className="chip">{scope}</span> },
    { title: "Created", kind: "number", cell: ({ createdAt }) => <When at={createdAt} /> },
    {
      title: "Actions",
      kind: "actions",
      cell: (key) => (
        <Button small onClick={() => show(revoke(key))}>
          Revoke
        </Button>
      ),
    },
  ];
  return (
    <Section
      title="API keys"
      about="One for each agent or application, so that steps show who took them."
      actions={
        <Button icon={Plus} tone="primary" onClick={() => show(<NewKey />)}>
          Create API key
        </Button>
      }
    >
      <Loaded query={query}>
        {({ keys }) => {
          const rows = keys.filter((key) => key.project === project.name);
          return rows.length === 0 ? (
            <Empty icon={KeyRound} title="No keys" />
          ) : (
            <Table label="API keys" columns={columns} rows={rows} id={({ id }) => id} />
          );
        }}
      </Loaded>
    </Section>
  );
}

export function NewKey({ onMade }: { onMade?(secret: string): void }) {
  const { api } = useProject();
  async function run(values: Values) {
    const { secret = "" } = await result(
      api.POST("/v1/keys", {
        body: { name: values.exact("name"), scope: values.exact("scope") as Scope },
      }),
    );
    if (onMade) return onMade(secret);
    return new Next(
      <Dialog title="Your new key">
        <p>Copy it now. It is never shown again.</p>
        <Snippet text={secret} name="the key" />
      </Dialog>,
    );
  }
  return (
    <Ask title="Create API key" action="Create" run={run}>
      <Field
        label="Name"
        name="name"
        required
        maxLength={100}
        placeholder="Such as: claude-code"
        hint="Who or what will use it."
      />
      <ScopeChoice />
    </Ask>
  );
}
