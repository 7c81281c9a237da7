import { QueryClientProvider } from "@tanstack/react-query";
import { lazy, Suspense, useEffect, useMemo, useState } from "react";
import { Link, Redirect, Route, Router, Switch, useLocation } from "wouter";
import { Consent } from "../access/Consent";
import { Doorway } from "../access/Doorway";
import { Enter } from "../access/Enter";
import { Join } from "../access/Join";
import { SignIn } from "../access/SignIn";
import { type Session, useSession } from "../access/session";
import { connect } from "../api/client";
import { type Membership, MembershipContext } from "../api/project";
import { newQueryClient } from "../api/queries";
import { recall, remember } from "../api/stored";
import { DialogHost } from "../ui/Dialog";
import { Loaded } from "../ui/Notice";
import { Boundary } from "./Boundary";
import { Frame } from "./Frame";
import { Pages } from "./Pages";

const ReviewPage = lazy(() => import("../review/ReviewPage"));

export function App() {
  return (
    <Boundary>
      <Suspense>
        <Switch>
          <Route path="/review/:token">
            {({ token }) => (
              <DialogHost>
                <ReviewPage token={token} />
              </DialogHost>
            )}
          </Route>
          <Route path="/join" component={Join} />
          <Route component={ForMembers} />
        </Switch>
      </Suspense>
    </Boundary>
  );
}

function ForMembers() {
  const query = useSession();
  const [path] = useLocation();
  const session = query.data;
  if (session === null) return <SignIn />;
  if (session === undefined) {
    return (
      query.error && (
        <Doorway title="Cubby">
          <Loaded query={query}>{() => null}</Loaded>
        </Doorway>
      )
    );
  }
  if (path === "/enter") return <Enter />;
  if (path === "/oauth/authorize")
    return <Consent session={session} likely={likelyProject(session)} />;
  const name = path.match(/^\/p\/([^/]+)/)?.[1];
  if (!name)
    return (
      <Redirect
        to={`/p/${likelyProject(session)}${path.replace(/^\/p?$/, "")}${location.search}`}
        replace
      />
    );
  const project = session.projects.find((each) => each.name === name);
  if (project)
    return (
      <InProject
        key={`${session.memberId} ${name}`}
        session={session}
        project={project}
        refresh={query.refetch}
      />
    );
  return (
    <Doorway
      title="Not one of your projects"
      about={`There is no project "${name}", or you are not a member of it.`}
    >
      <Link className="button" href="/">
        Go to your runs
      </Link>
    </Doorway>
  );
}

function likelyProject({ project, projects }: Session): string {
  const names = projects.map(({ name }) => name);
  return (
    [project, recall("project"), "default"].find((name) => name && names.includes(name)) ??
    names[0] ??
    "default"
  );
}

/** Each project has a cache of its own, so that nothing of one ever shows in another. */
function InProject({ session, project, refresh }: Omit<Membership, "api">) {
  const [api] = useState(() => connect(project.name));
  const [queries] = useState(newQueryClient);
  const membership = useMemo(
    () => ({ api, session, project, refresh }),
    [api, session, project, refresh],
  );
  useEffect(() => remember("project", project.name), [project.name]);
  return (
    <MembershipContext value={membership}>
      <QueryClientProvider client={queries}>
        <Router base={`/p/${project.name}`}>
          <DialogHost>
            <Frame>
              <Pages />
            </Frame>
          </DialogHost>
        </Router>
      </QueryClientProvider>
    </MembershipContext>
  );
}
