import { FileUp, LockKeyhole, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { Failure, result, type Schemas } from "../api/client";
import { useProject } from "../api/project";
import { useLive } from "../api/queries";
import { Named } from "../library/Shelf";
import { Button } from "../ui/Button";
import { Ask, Confirm, Dialog, Next, useDialog } from "../ui/Dialog";
import { CodeField, Field, type Values } from "../ui/Form";
import { count } from "../ui/format";
import { Empty, Loaded } from "../ui/Notice";
import { Section } from "../ui/Page";
import { type Column, Table } from "../ui/Table";
import { When } from "../ui/Time";

type Secret = Schemas["Secret"];

const MAX_FILE_BYTES = 1 << 20;

function useSecrets() {
  const { api } = useProject();
  return useLive(["secrets"], (signal) => api.GET("/v1/secrets", { signal }), { every: 10_000 });
}

function seen({ hosts, masked }: Secret): string {
  if (hosts.length > 0) return `Sent only to ${hosts.join(", ")}`;
  return masked
    ? "Sandboxes can read it"
    : "Sandboxes can read it, and it is too short or ordinary to mask";
}

export function Secrets() {
  const { api, may } = useProject();
  const show = useDialog();
  const query = useSecrets();

  const remove = ({ name }: Secret) => (
    <Confirm
      title={`Delete ${name}?`}
      action="Delete"
      run={(dryRun) =>
        api.DELETE("/v1/secrets/{secret}", {
          params: { path: { secret: name }, query: { dryRun } },
        })
      }
    />
  );
  const columns: Column<Secret>[] = [
    {
      title: "Name",
      kind: "wide",
      cell: (secret) => <Named name={secret.name} detail={seen(secret)} />,
    },
    { title: "Set by", cell: ({ updatedBy }) => <bdi>{updatedBy}</bdi> },
    { title: "Set", kind: "number", cell: ({ updatedAt }) => <When at={updatedAt} /> },
    {
      title: "Actions",
      kind: "actions",
      cell: (secret) =>
        may("admin") && (
          <>
            <Button small onClick={() => show(<SetSecret old={secret} />)}>
              Replace
            </Button>
            <Button
              icon={Trash2}
              label={`Delete ${secret.name}`}
              tone="quiet"
              small
              onClick={() => show(remove(secret))}
            />
          </>
        ),
    },
  ];

  return (
    <Section
      title="Secrets"
      about={
        <>
          Agents inject them by name. No page or tool shows a value.{" "}
          <Link href="/guides/secrets">Guide</Link>
        </>
      }
      actions={
        may("admin") && (
          <>
            <Button icon={FileUp} onClick={() => show(<ImportSecrets />)}>
              Import .env
            </Button>
            <Button icon={Plus} tone="primary" onClick={() => show(<SetSecret />)}>
              Add secret
            </Button>
          </>
        )
      }
    >
      <Loaded query={query}>
        {({ secrets }) =>
          secrets.length === 0 ? (
            <Empty icon={LockKeyhole} title="No secrets">
              Bind a token to its hosts, and an agent can use it without being able to read it.
            </Empty>
          ) : (
            <Table label="Secrets" columns={columns} rows={secrets} id={({ name }) => name} />
          )
        }
      </Loaded>
    </Section>
  );
}

export function SetSecret({ old }: { old?: Secret }) {
  const { api } = useProject();
  async function run(values: Values) {
    const name = values.text("name") ?? "";
    const { secrets } = await result(api.GET("/v1/secrets"));
    const taken = secrets.find((each) => each.name.toLowerCase() === name.toLowerCase());
    if (taken && !old) {
      throw Failure.invalid(
        `There is a secret named ${taken.name} already.`,
        "Replace that one, or choose another name.",
      );
    }
    // A token is often copied with its line's end. A key of several lines needs its last.
    const value = values.exact("value").replace(/^(.*)\n+$/, "$1");
    await api.POST("/v1/secrets", { body: { name, value, hosts: values.list("hosts") } });
  }
  return (
    <Ask title={old ? `Replace ${old.name}` : "Add secret"} action="Save" run={run}>
      <Field
        label="Name"
        name="name"
        className="mono"
        required
        placeholder="GITHUB_TOKEN"
        defaultValue={old?.name}
        readOnly={Boolean(old)}
      />
      <CodeField label="Value" name="value" required />
      <Field
        label="Hosts"
        name="hosts"
        className="mono"
        placeholder="github.com, api.github.com"
        defaultValue={old?.hosts.join(", ")}
        hint="Sandboxes then see a placeholder, and only HTTPS requests to these hosts get the value. With none, they can read it, and masking only prevents accidents."
      />
    </Ask>
  );
}

/** Guessing at another encoding would change a value unseen. */
async function readText(file: File): Promise<string> {
  if (file.size > MAX_FILE_BYTES)
    throw Failure.invalid(`${file.name} is over 1 MiB.`, "Check that it is the right file.");
  const content = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(content);
  } catch {
    throw Failure.invalid(`${file.name} is not UTF-8 text.`, "Save it as UTF-8.");
  }
}

function Imported({ secrets }: { secrets: Secret[] }) {
  return (
    <Dialog title={`Imported ${count(secrets.length, "secret")}`} light>
      <ul className="stack">
        {secrets.map((secret) => (
          <li key={secret.name}>
            <Named name={secret.name} detail={seen(secret)} />
          </li>
        ))}
      </ul>
    </Dialog>
  );
}

export function ImportSecrets() {
  const { api } = useProject();
  const [file, setFile] = useState<File>();
  async function run(values: Values) {
    const dotenv = (file ? `${await readText(file)}\n` : "") + values.exact("text");
    if (!dotenv.trim())
      throw Failure.invalid("There is nothing to import.", "Choose a file, or paste its lines.");
    const hosts = values.text("hosts") ? values.list("hosts") : undefined;
    const { secrets } = await result(api.POST("/v1/secrets", { body: { dotenv, hosts } }));
    return new Next(<Imported secrets={secrets} />);
  }
  return (
    <Ask title="Import .env" action="Import" run={run} wide>
      <Field label="File" type="file" onChange={({ target }) => setFile(target.files?.[0])} />
      <CodeField
        label="Or its lines"
        name="text"
        rows={6}
        placeholder="NAME=value"
        hint="Each line with a value becomes a secret, and replaces one of that name."
      />
      <Field
        label="Hosts"
        name="hosts"
        className="mono"
        placeholder="Optional"
        hint="Binds them all to these hosts. With none, sandboxes can read the new ones, and the others keep their hosts."
      />
    </Ask>
  );
}

/** Boxes for the project's secrets, read with `values.ticked("secrets")`. Nothing if it has none. */
export function SecretChoice({
  ticked = [],
  without = [],
  whenNone,
}: {
  ticked?: string[];
  without?: string[];
  whenNone?: string;
}) {
  const names = useSecrets().data?.secrets.map(({ name }) => name) ?? ticked;
  const offered = names.filter((name) => !without.includes(name));
  if (offered.length === 0) return whenNone && <p className="faint">{whenNone}</p>;
  return (
    <fieldset className="field">
      <legend>Secrets</legend>
      <div className="ticks">
        {offered.map((name) => (
          <label key={name} className="mono">
            <input
              type="checkbox"
              name="secrets"
              value={name}
              defaultChecked={ticked.includes(name)}
            />
            {name}
          </label>
        ))}
      </div>
    </fieldset>
  );
}
