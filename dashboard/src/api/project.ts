import { createContext, useContext } from "react";
import { type Api, type Schemas, type Scope, signedUrl } from "./client";
import { useLive } from "./queries";

const SCOPES: Scope[] = ["ingest", "read", "write", "admin", "owner"];

export const SCOPE_MEANINGS: Record<Scope, string> = {
  ingest: "ingest: only add log entries",
  read: "read: look at sandboxes, steps and logs",
  write: "write: also start and use sandboxes",
  admin: "admin: also manage this project",
  owner: "owner: everything, in every project",
};

export const includes = (held: Scope, needed: Scope) =>
  SCOPES.indexOf(held) >= SCOPES.indexOf(needed);

export interface Membership {
  api: Api;
  session: Schemas["SignedIn"];
  project: Schemas["Project"];
  /** Fetches the session again, after a change to it or its projects. */
  refresh(): Promise<unknown>;
}

export const MembershipContext = createContext<Membership | undefined>(undefined);

/** The project in view. `may` only decides what is offered; the server decides what is allowed. */
export function useProject() {
  const membership = useContext(MembershipContext);
  if (!membership) throw new Error("No project is in view.");
  const { project } = membership;
  return {
    ...membership,
    may: (scope: Scope) => includes(project.scope, scope),
    urlOf: (path: string, query = {}) => signedUrl(path, { ...query, project: project.name }),
  };
}

export function useInbox() {
  const { api } = useProject();
  return useLive(["inbox"], (signal) => api.GET("/v1/inbox", { signal }));
}

export function useCredits() {
  const { api, project } = useProject();
  const query = useLive(["credits"], (signal) => api.GET("/v1/credits", { signal }), {
    every: 5000,
  });
  return { ...query, data: query.data?.projects.find((each) => each.project === project.name) };
}
