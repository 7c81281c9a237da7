import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { anywhere, result, type Schemas, type Scope } from "../api/client";
import { includes, SCOPE_MEANINGS } from "../api/project";
import { useLive } from "../api/queries";
import { Button } from "../ui/Button";
import { Choice, Form } from "../ui/Form";
import { Loaded, Notice, Trouble } from "../ui/Notice";
import { Doorway } from "./Doorway";
import { type Session, signOut } from "./session";

const USES: Record<string, string> = {
  "/": "all of Cubby's tools and its REST API",
  "/v1": "Cubby's REST API",
  "/mcp": "Cubby's tools for coding agents",
  "/mcp/shell": "Cubby's shell tools",
  "/mcp/jobs": "Cubby's tools for jobs",
};

/** OAuth's authorization endpoint. */
export function Consent({ session, likely }: { session: Session; likely: string }) {
  const query = location.search;
  const asked = useLive(
    ["consent", query],
    () => anywhere.POST("/v1/session/consent/read", { body: { query } }),
    { every: false },
  );
  return (
    <Doorway title={asked.data ? `Connect ${asked.data.app}?` : "Connect an app"}>
      <Loaded query={asked}>
        {(consent) => <Decision consent={consent} session={session} likely={likely} />}
      </Loaded>
      <p className="faint fine">
        Signed in as <bdi>{session.name}</bdi>.{" "}
        <Button tone="quiet" small onClick={() => signOut(location.href)}>
          Not you?
        </Button>
      </p>
    </Doorway>
  );
}

function Decision({
  consent,
  session,
  likely,
}: {
  consent: Schemas["Consent"];
  session: Session;
  likely: string;
}) {
  const [project, setProject] = useState(likely);
  const [chosen, setChosen] = useState<Scope>("write");
  const own = session.projects.find(({ name }) => name === project)?.scope ?? "read";
  const offered = (["read", "write", "admin", "owner"] as const).filter(
    (scope) => includes(own, scope) && includes(consent.scope, scope),
  );
  const scope = offered.findLast((each) => includes(chosen, each)) ?? "read";
  const query = location.search;
  // A script navigates, since a form's redirect to another origin would break the page's policy.
  const answer = useMutation({
    mutationFn: async (approve: boolean) => {
      const { url } = await result(
        approve
          ? anywhere.POST("/v1/session/consent/approve", { body: { query, project, scope } })
          : anywhere.POST("/v1/session/consent/deny", { body: { query } }),
      );
      location.assign(url);
    },
  });

  if (answer.isSuccess) return <Notice>Go on in {consent.app}. You can close this page.</Notice>;
  if (consent.reason) {
    return (
      <>
        <Notice tone="bad">
          <strong>This request cannot be approved.</strong> {consent.reason}
        </Notice>
        <Trouble error={answer.error} />
        <Button onClick={() => answer.mutate(false)}>Return to {consent.returnsTo}</Button>
      </>
    );
  }
  return (
    <Form onValues={() => answer.isPending || answer.mutate(true)}>
      <p>It asks to use {USES[consent.resource]} in your name.</p>
      <Notice>
        Access goes to {consent.local && "a program on this device, at "}
        <strong>{consent.returnsTo}</strong>.{" "}
        {consent.publisher ? `Its name comes from ${consent.publisher}.` : "It chose its own name."}{" "}
        Approve only if you have just asked to connect it.
      </Notice>
      <Choice
        label="Project"
        options={Object.fromEntries(session.projects.map(({ name }) => [name, name]))}
        value={project}
        onChange={({ target }) => setProject(target.value)}
      />
      <Choice
        label="Scope"
        options={Object.fromEntries(offered.map((each) => [each, SCOPE_MEANINGS[each]]))}
        value={scope}
        onChange={({ target }) => setChosen(target.value as Scope)}
        hint="You can disconnect it at any time, under Apps in Setup."
      />
      <Trouble error={answer.error} />
      <div className="pair">
        <Button busy={answer.isPending && !answer.variables} onClick={() => answer.mutate(false)}>
          Deny
        </Button>
        <Button type="submit" tone="primary" busy={answer.isPending && answer.variables}>
          Approve
        </Button>
      </div>
    </Form>
  );
}
