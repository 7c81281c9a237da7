import { useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { Link, useLocation } from "wouter";
import { SignIn } from "../access/SignIn";
import { useSession } from "../access/session";
import { Loading } from "../ui/Notice";

/** The query with which a review's page shows the sign-in. */
export const SIGN_IN = "sign-in";

/** Says as whom an answer is sent. */
export function Signature({ member }: { member: string | undefined }) {
  const session = useSession().data;
  if (member) return `You answer as ${member}.`;
  if (session) return `You answer as a guest, since ${session.name} is not in this project.`;
  return (
    <>
      You answer as a guest. <Link href={`?${SIGN_IN}`}>Sign in</Link> if you are a member.
    </>
  );
}

/** Leads back to the review once there is a session. */
export function SignInFirst({ token }: { token: string }) {
  const session = useSession().data;
  const queries = useQueryClient();
  const [path, navigate] = useLocation();
  useEffect(() => {
    if (session)
      queries
        .invalidateQueries({ queryKey: ["shared", token] })
        .then(() => navigate(path, { replace: true }));
  }, [session, queries, token, path, navigate]);
  return session ? <Loading /> : <SignIn />;
}
