import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { anywhere, hasCode, result, type Schemas, SIGNED_OUT } from "../api/client";
import { recall, remember } from "../api/stored";

export type Session = Schemas["SignedIn"];

const KEY = ["session"];

/** Null while nobody is signed in. */
export function useSession() {
  const query = useQuery({ queryKey: KEY, queryFn: fetchSession, refetchInterval: 30_000 });
  const { refetch } = query;
  useEffect(() => {
    const check = () => refetch({ cancelRefetch: false });
    addEventListener(SIGNED_OUT, check);
    return () => removeEventListener(SIGNED_OUT, check);
  }, [refetch]);
  return query;
}

async function fetchSession(): Promise<Session | null> {
  if (!recall("proof")) return null;
  // A link from an agent names no project, only what it is about.
  const about = location.pathname.match(/^\/(?:sandboxes|takeovers|reports)\/(\w+)/)?.[1];
  try {
    return await result(anywhere.GET("/v1/session", { params: { query: { about } } }));
  } catch (error) {
    if (hasCode(error, "unauthenticated")) return null;
    throw error;
  }
}

/** Returns what takes up a session that the server has just begun. */
export function useBegin() {
  const queries = useQueryClient();
  return async (call: Promise<{ data?: Session }>) => {
    const session = await result(call);
    remember("proof", session.proof);
    await queries.invalidateQueries({ queryKey: KEY });
    return session;
  };
}

export async function signOut(then = "/"): Promise<void> {
  // Without its proof the session is of no use, whether the server hears of this or not.
  await anywhere.DELETE("/v1/session").catch(() => {});
  remember("proof", undefined);
  location.assign(then);
}
