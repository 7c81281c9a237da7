import { QrCode } from "lucide-react";
import type { Sandbox } from "../api/client";
import { useInbox, useProject } from "../api/project";
import { ISOLATIONS } from "../setup/Isolation";
import { Button } from "../ui/Button";
import { Copyable } from "../ui/Copy";
import { useDialog } from "../ui/Dialog";
import { bytes, moment, words } from "../ui/format";
import { Facts, Section } from "../ui/Page";
import { ShareDialog } from "../ui/ShareDialog";
import { Status } from "../ui/Status";
import { Countdown } from "../ui/Time";
import { Access } from "./Access";
import { Resources } from "./Resources";
import { isOver } from "./state";
import { Worker } from "./Worker";

export function Aside({ sandbox }: { sandbox: Sandbox }) {
  const { id, expiresAt, idleExpiresAt } = sandbox;
  const inbox = useInbox().data;
  const held =
    inbox &&
    [...inbox.takeovers, ...inbox.reviews].some(
      (each) => each.sandboxId === id && /pending|waiting/.test(each.status),
    );
  const idle = !idleExpiresAt ? (
    "None"
  ) : held ? (
    "Held for a person"
  ) : (
    <Countdown to={idleExpiresAt} />
  );
  return (
    <aside className="stack" aria-label="About the sandbox">
      {sandbox.services.length > 0 && <Services sandbox={sandbox} />}
      <Resources sandbox={sandbox} />
      <Section title="Details">
        <Copyable text={id} name="the id" />
        <Facts
          of={{
            Profile: words(sandbox.profile),
            Isolation: ISOLATIONS[sandbox.isolation],
            Image: sandbox.image,
            Workspace: sandbox.workspace,
            Environment: sandbox.environment?.name,
            "Last used by": (
              <div className="row end">
                <Worker of={sandbox} />
              </div>
            ),
            Created: moment(sandbox.createdAt),
            "Lifetime ends": isOver(sandbox) ? undefined : expiresAt ? moment(expiresAt) : "Never",
            "Idle timeout": isOver(sandbox) ? undefined : idle,
            Executions: sandbox.executions,
            Exported: bytes(sandbox.artifactBytes),
          }}
        />
      </Section>
      <Access sandbox={sandbox} />
    </aside>
  );
}

function Services({ sandbox }: { sandbox: Sandbox }) {
  const { project } = useProject();
  const show = useDialog();
  const about = project.membersOnlyPreviews
    ? "Only signed-in members of this project can open it."
    : "Anyone who has this link can open it.";
  return (
    <Section title="Previews and services">
      {sandbox.services.map(({ name, port, url, state, detail }) => (
        <div key={name}>
          <div className="spread">
            <span className="clip">
              {url ? (
                <a href={url} target="_blank" rel="noreferrer">
                  {name}
                </a>
              ) : (
                name
              )}
              <span className="faint">:{port}</span>
            </span>
            <span className="row tight">
              {state && <Status of={state} tone={state === "running" ? "good" : undefined} />}
              {url && (
                <Button
                  icon={QrCode}
                  label={`Link and QR code of ${name}`}
                  tone="quiet"
                  small
                  onClick={() =>
                    show(<ShareDialog title={`Preview of ${name}`} url={url} about={about} />)
                  }
                />
              )}
            </span>
          </div>
          {detail && <p className="faint fine clamp">{detail}</p>}
        </div>
      ))}
    </Section>
  );
}
