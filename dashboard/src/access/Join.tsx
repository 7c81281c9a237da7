import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { useLocationProperty } from "wouter/use-browser-location";
import { anywhere, hasCode, type Schemas } from "../api/client";
import { useLive } from "../api/queries";
import { Button } from "../ui/Button";
import { Field, Form, type Values } from "../ui/Form";
import { Loaded, Trouble } from "../ui/Notice";
import { Doorway } from "./Doorway";
import { useBegin, useSession } from "./session";

/** Where an invitation's link leads. */
export function Join() {
  const token = useLocationProperty(() => location.hash.slice(1)) || "none";
  const invitation = useLive(
    ["invitation", token],
    () => anywhere.POST("/v1/join/read", { body: { token } }),
    { every: false },
  );
  if (invitation.data) return <Accept token={token} invitation={invitation.data} />;
  const spent = hasCode(invitation.error, "ended");
  return (
    <Doorway title={spent ? "This link does not work" : "Your invitation"}>
      {spent ? (
        <Trouble error={invitation.error} />
      ) : (
        <Loaded query={invitation}>{() => null}</Loaded>
      )}
      {spent && (
        <Link className="button" href="/">
          Sign in
        </Link>
      )}
    </Doorway>
  );
}

function greeting({ member, scope, project, invitedBy }: Schemas["Invitation"]) {
  if (member)
    return {
      title: "Set a new password",
      about: `It is for ${member}, and signs out their other devices.`,
    };
  if (scope === "owner")
    return {
      title: "Welcome to Cubby",
      about: "Choose the name and password with which you, its owner, will sign in.",
    };
  return {
    title: `Join ${project}`,
    about: `You are invited by ${invitedBy}, with the scope ${scope}.`,
  };
}

function Accept({ token, invitation }: { token: string; invitation: Schemas["Invitation"] }) {
  const session = useSession().data;
  const [asAnother, setAsAnother] = useState(false);
  const [, navigate] = useLocation();
  const begin = useBegin();
  const join = useMutation({
    mutationFn: (values?: Values) =>
      begin(
        anywhere.POST("/v1/join", {
          body: { token, name: values?.text("name"), password: values?.exact("password") },
        }),
      ),
    onSuccess: ({ project }) => navigate(project ? `/p/${project}` : "/", { replace: true }),
  });
  const { member, scope } = invitation;
  if (session && !member && !asAnother) {
    return (
      <Doorway {...greeting(invitation)}>
        <Trouble error={join.error} />
        <Button tone="primary" busy={join.isPending} onClick={() => join.mutate(undefined)}>
          Join as {session.name}
        </Button>
        <Button onClick={() => setAsAnother(true)}>Join as somebody else</Button>
      </Doorway>
    );
  }
  return (
    <Doorway {...greeting(invitation)}>
      <Form onValues={join.mutate}>
        <Field
          label="Name"
          name="name"
          autoComplete="username"
          defaultValue={member}
          readOnly={Boolean(member)}
          required
          autoFocus={!member}
          hint={
            !member &&
            scope !== "owner" &&
            "Already a member here? Use your present name and password."
          }
        />
        <Field
          label="Password"
          name="password"
          type="password"
          autoComplete="new-password"
          required
          hint="At least 8 characters."
        />
        <Trouble error={join.error} />
        <Button type="submit" tone="primary" busy={join.isPending}>
          {member || scope === "owner" ? "Set password" : "Join"}
        </Button>
      </Form>
    </Doorway>
  );
}
