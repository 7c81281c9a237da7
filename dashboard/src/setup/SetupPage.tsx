import { useProject } from "../api/project";
import { Page, Tabs } from "../ui/Page";
import { Apps } from "./Apps";
import { Audit } from "./Audit";
import { Connect } from "./Connect";
import { Host } from "./Host";
import { Keys } from "./Keys";
import { Members } from "./Members";
import { ProjectSettings } from "./ProjectSettings";
import { Secrets } from "./Secrets";

export function useSetupTabs(): Record<string, string> {
  const admin = useProject().may("admin");
  return {
    "": "Connect",
    ...(admin && { keys: "API keys" }),
    apps: "Apps",
    secrets: "Secrets",
    members: "Members",
    project: "Project",
    ...(admin && { audit: "Audit log" }),
    host: "Host health",
  };
}

export function SetupPage({ tab }: { tab: string }) {
  const tabs = useSetupTabs();
  const current = Object.hasOwn(tabs, tab) ? tab : "";
  return (
    <Page title="Setup" narrow>
      <Tabs label="Setup" base="/setup" tabs={tabs} current={current} />
      {current === "" && <Connect />}
      {current === "keys" && <Keys />}
      {current === "apps" && <Apps />}
      {current === "secrets" && <Secrets />}
      {current === "audit" && <Audit />}
      {current === "members" && <Members />}
      {current === "project" && <ProjectSettings />}
      {current === "host" && <Host />}
    </Page>
  );
}
