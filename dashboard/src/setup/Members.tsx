import { KeyRound, UserMinus, UserPlus } from "lucide-react";
import { type Api, result, type Schemas, type Scope } from "../api/client";
import { useProject } from "../api/project";
import { useChange, useLive } from "../api/queries";
import { Button } from "../ui/Button";
import { Ask, Next, useDialog } from "../ui/Dialog";
import { Options } from "../ui/Form";
import { moment } from "../ui/format";
import { Loaded, Trouble } from "../ui/Notice";
import { Section } from "../ui/Page";
import { ShareDialog } from "../ui/ShareDialog";
import { type Column, Table } from "../ui/Table";
import { When } from "../ui/Time";
import { ScopeChoice } from "./Keys";

type Member = Schemas["Member"];

async function makeLink(api: Api, body: Schemas["InvitationRequest"]): Promise<Next> {
  const { url = "", expiresAt } = await result(api.POST("/v1/invitations", { body }));
  return new Next(
    <ShareDialog
      title="Send this link"
      url={url}
      about={`It works once, for whoever opens it first, until ${moment(expiresAt)}.`}
    />,
  );
}

export function Invite() {
  const { api } = useProject();
  return (
    <Ask
      title="Invite a member"
      action="Make the link"
      run={(values) => makeLink(api, { scope: values.exact("scope") as Scope })}
    >
      <ScopeChoice without="ingest" />
    </Ask>
  );
}

export function Members() {
  const { api, session, may } = useProject();
  const show = useDialog();
  const query = useLive(["members"], (signal) => api.GET("/v1/members", { signal }), {
    every: 5000,
  });
  const change = useChange(({ id, scope }: Member) =>
    api.POST("/v1/members/{member}", { params: { path: { member: id } }, body: { scope } }),
  );
  const revoke = useChange((invitationId: string) =>
    api.DELETE("/v1/invitations/{invitationId}", { params: { path: { invitationId } } }),
  );

  const manages = ({ id, scope }: Member) => id !== session.memberId && may("admin") && may(scope);
  const reset = ({ id, name }: Member) => (
    <Ask
      title={`A new password for ${name}`}
      action="Make the link"
      run={() => makeLink(api, { member: id })}
    >
      <p>Whoever opens the link sets the password, and is signed in as them.</p>
    </Ask>
  );
  const remove = ({ id, name, scope }: Member) => (
    <Ask
      title={`Remove ${name}?`}
      action="Remove"
      danger
      run={() => api.DELETE("/v1/members/{member}", { params: { path: { member: id } } })}
    >
      <p>
        They lose {scope === "owner" ? "every project" : "this project"} at once. API keys that they
        made go on working until you revoke them.
      </p>
    </Ask>
  );
  const members: Column<Member>[] = [
    {
      title: "Name",
      kind: "wide",
      cell: ({ id, name }) => (
        <div className="clip strong">
          {name} {id === session.memberId && <span className="faint">you</span>}
        </div>
      ),
    },
    {
      title: "Scope",
      cell: (member) =>
        manages(member) && member.scope !== "owner" ? (
          <select
            aria-label={`Scope of ${member.name}`}
            value={member.scope}
            onChange={({ target }) => change.mutate({ ...member, scope: target.value as Scope })}
          >
            <Options of={{ read: "read", write: "write", admin: "admin" }} />
          </select>
        ) : (
          <span className="chip">{member.scope}</span>
        ),
    },
    { title: "Joined", kind: "number", cell: ({ createdAt }) => <When at={createdAt} /> },
    {
      title: "Actions",
      kind: "actions",
      cell: (member) =>
        manages(member) && (
          <>
            {may("owner") && (
              <Button
                icon={KeyRound}
                label={`A new password for ${member.name}`}
                tone="quiet"
                small
                onClick={() => show(reset(member))}
              />
            )}
            <Button
              icon={UserMinus}
              label={`Remove ${member.name}`}
              tone="quiet"
              small
              onClick={() => show(remove(member))}
            />
          </>
        ),
    },
  ];
  const links: Column<Schemas["Invitation"]>[] = [
    {
      title: "For",
      kind: "wide",
      cell: ({ member, scope }) => (
        <div className="clip">
          {member ? `A new password for ${member}` : `Joining with the scope ${scope}`}
        </div>
      ),
    },
    { title: "From", cell: ({ invitedBy }) => <div className="clip who">{invitedBy}</div> },
    { title: "Expires", kind: "number", cell: ({ expiresAt }) => <When at={expiresAt} /> },
    {
      title: "Actions",
      kind: "actions",
      cell: ({ id }) => (
        <Button small onClick={() => revoke.mutate(id)}>
          Withdraw
        </Button>
      ),
    },
  ];
  const invite = may("admin") && (
    <Button icon={UserPlus} tone="primary" onClick={() => show(<Invite />)}>
      Invite a member
    </Button>
  );
  return (
    <>
      <Section title="Members" about="The people who can sign in to this project." actions={invite}>
        <Trouble error={change.error ?? revoke.error} />
        <Loaded query={query}>
          {(list) => (
            <Table label="Members" columns={members} rows={list.members} id={({ id }) => id} />
          )}
        </Loaded>
      </Section>
      {query.data && query.data.invitations.length > 0 && (
        <Section title="Unused links">
          <Table
            label="Unused links"
            columns={links}
            rows={query.data.invitations}
            id={({ id }) => id}
          />
        </Section>
      )}
    </>
  );
}
