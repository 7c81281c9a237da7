import { Compass } from "lucide-react";
import { lazy, Suspense } from "react";
import { Route, Switch } from "wouter";
import { InboxPage } from "../inbox/InboxPage";
import { ReportPage } from "../inbox/ReportPage";
import { EnvironmentsPage } from "../library/EnvironmentsPage";
import { ImagesPage } from "../library/ImagesPage";
import { SnapshotsPage } from "../library/SnapshotsPage";
import { WorkspacesPage } from "../library/WorkspacesPage";
import { PromptsPage } from "../prompt/PromptsPage";
import { RunsPage } from "../runs/RunsPage";
import { SandboxPage } from "../sandbox/SandboxPage";
import { SetupPage } from "../setup/SetupPage";
import { Empty, Loading } from "../ui/Notice";
import { Page } from "../ui/Page";

const TakeoverPage = lazy(() => import("../inbox/TakeoverPage"));
const GuidePage = lazy(() => import("../setup/GuidePage"));

export function Pages() {
  return (
    <Suspense fallback={<Loading />}>
      <Switch>
        <Route path="/" component={RunsPage} />
        <Route path="/sandboxes/:id/:tab?">
          {({ id, tab }) => <SandboxPage key={id} id={id} tab={tab ?? ""} />}
        </Route>
        <Route path="/inbox" component={InboxPage} />
        <Route path="/takeovers/:id">{({ id }) => <TakeoverPage key={id} id={id} />}</Route>
        <Route path="/reports/:id">{({ id }) => <ReportPage id={id} />}</Route>
        <Route path="/prompts" component={PromptsPage} />
        <Route path="/snapshots" component={SnapshotsPage} />
        <Route path="/workspaces" component={WorkspacesPage} />
        <Route path="/images" component={ImagesPage} />
        <Route path="/environments" component={EnvironmentsPage} />
        <Route path="/setup/:tab?">{({ tab }) => <SetupPage tab={tab ?? ""} />}</Route>
        <Route path="/guides/:name">{({ name }) => <GuidePage name={name} />}</Route>
        <Route>
          <Page title="Not found">
            <Empty icon={Compass} title="There is no such page">
              Check the link, or search for what you need.
            </Empty>
          </Page>
        </Route>
      </Switch>
    </Suspense>
  );
}
