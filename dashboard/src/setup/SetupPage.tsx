import { useProject } from "../api/project";
import { Page, Tabs } from "../ui/Page";
import { Connect } from "./Connect";
import { Host } from "./Host";
import { Keys } from "./Keys";
import { Members } from "./Members";
import { ProjectSettings } from "./ProjectSettings";

export function useSetupTabs(): Record<string, string> {
  const admin = useProject().may("admin");
  return {
    "": "Connect",
    ...(admin && { keys: "API keys" }),
    members: "Members",
    project: "Project",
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
      {current === "members" && <Members />}
      {current === "project" && <ProjectSettings />}
      {current === "host" && <Host />}
    </Page>
  );
}
