import { createContext, useContext } from "react";
import { type Api, type Schemas, type Scope, signedUrl } from "./client";
import { useLive } from "./queries";

const SCOPES: Scope[] = ["ingest", "read", "write", "admin", "owner"];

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
    may: (scope: Scope) => SCOPES.indexOf(project.scope) >= SCOPES.indexOf(scope),
    urlOf: (path: string, query = {}) => signedUrl(path, { ...query, project: project.name }),
  };
}

export function useInbox() {
  const { api } = useProject();
  return useLive(["inbox"], (signal) => api.GET("/v1/inbox", { signal }));
}
