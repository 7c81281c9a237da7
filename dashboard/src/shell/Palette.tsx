import { Command } from "cmdk";
import {
  ArrowRightLeft,
  BookOpen,
  Box,
  Coins,
  FileUp,
  Globe,
  KeyRound,
  LogOut,
  type LucideIcon,
  Plus,
  Power,
  Search,
  Settings2,
  SunMoon,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { ChangePassword } from "../access/ChangePassword";
import { signOut } from "../access/session";
import type { Scope } from "../api/client";
import { useCredits, useProject } from "../api/project";
import { useLive } from "../api/queries";
import { EditEnvironment } from "../library/EnvironmentsPage";
import { PullImage } from "../library/ImagesPage";
import { NewWorkspace } from "../library/WorkspacesPage";
import { CreateSandbox } from "../runs/CreateSandbox";
import { AddCredits, SetLimits } from "../setup/Credits";
import { EditProjectRules } from "../setup/Egress";
import { GUIDES } from "../setup/guides";
import { NewKey } from "../setup/Keys";
import { Invite } from "../setup/Members";
import { NewProject, TurnOff } from "../setup/ProjectSettings";
import { ImportSecrets, SetSecret } from "../setup/Secrets";
import { useSetupTabs } from "../setup/SetupPage";
import { Modal, useDialog } from "../ui/Dialog";
import { Trouble } from "../ui/Notice";
import { Status } from "../ui/Status";
import { type Action, pageActions } from "./actions";
import { PLACES } from "./places";
import { setTheme, THEMES, type Theme } from "./theme";

const SETUP_KEYWORDS: Record<string, string> = {
  "": "mcp sdk connector chatgpt claude",
  keys: "tokens",
  apps: "connected connectors oauth disconnect revoke",
  secrets: "tokens .env",
  members: "invitations people team",
  project: "webhook previews credits balance usage limits egress network rules",
  audit: "history export csv sign-ins",
  host: "doctor",
};

function useGroups(): Record<string, Action[]> {
  const credits = useCredits().data;

  const { session, project, may } = useProject();
  const show = useDialog();
  const [, navigate] = useLocation();
  const go = (title: string, icon: LucideIcon, href: string, keywords?: string) => ({
    title,
    icon,
    keywords,
    run: () => navigate(href),
  });
  const ask = (
    scope: Scope,
    title: string,
    dialog: ReactNode,
    icon = Plus,
    keywords = icon === Plus ? "new add create" : "",
  ) => (may(scope) && dialog ? [{ title, icon, keywords, run: () => show(dialog) }] : []);
  return {
    "On this page": pageActions(),
    Actions: [
      ...ask("write", "Create sandbox", <CreateSandbox />),
      ...ask("admin", "Create API key", <NewKey />),
      ...ask("admin", "Invite a member", <Invite />),
      ...ask("admin", "Add secret", <SetSecret />),
      ...ask("admin", "Import .env", <ImportSecrets />, FileUp, "secrets dotenv"),
      ...ask(
        "admin",
        "Edit the project's egress rules",
        <EditProjectRules />,
        Globe,
        "network allowlist deny",
      ),
      ...ask("owner", "Add credits", credits?.balance !== undefined && <AddCredits />, Coins),
      ...ask(
        "owner",
        "Set limits",
        credits && <SetLimits old={credits} />,
        Coins,
        "credits balance cap",
      ),
      ...ask("write", "Create workspace", <NewWorkspace />),
      ...ask("write", "Pull image", <PullImage />),
      ...ask("owner", "Create environment", <EditEnvironment />),
      ...ask("owner", "Create project", <NewProject />),
      ...(project.on
        ? ask("admin", "Turn the project off", <TurnOff />, Power)
        : [go("Turn the project on", Power, "/setup/project")]),
    ],
    Pages: [
      ...PLACES.flat().map(({ title, icon, href }) =>
        go(title, icon, href, href === "/inbox" ? "reviews takeovers reports feedback" : ""),
      ),
      ...Object.entries(useSetupTabs()).map(([tab, title]) =>
        go(`Setup: ${title}`, Settings2, `/setup/${tab}`, SETUP_KEYWORDS[tab]),
      ),
    ],
    You: [
      ...session.projects
        .filter(({ id }) => id !== project.id)
        .map(({ name }) => go(`Switch to ${name}`, ArrowRightLeft, `~/p/${name}`, "project")),
      ...Object.entries(THEMES).map(([theme, title]) => ({
        title: `${title} theme`,
        icon: SunMoon,
        keywords: "mode",
        run: () => setTheme(theme as Theme),
      })),
      ...ask("read", "Change password", <ChangePassword />, KeyRound),
      { title: "Sign out", icon: LogOut, keywords: "log", run: () => signOut() },
    ],
    Guides: Object.entries(GUIDES).map(([name, title]) =>
      go(`Guide: ${title}`, BookOpen, `/guides/${name}`, "docs help"),
    ),
  };
}

/** Finds every page, action and sandbox. The server searches the sandboxes, so it finds old ones too. */
export function Palette() {
  const { api } = useProject();
  const show = useDialog();
  const [, navigate] = useLocation();
  const [typed, setTyped] = useState("");
  const [chosen, setChosen] = useState("");
  const query = { query: typed.trim(), all: typed.trim() !== "", limit: 8 };
  const found = useLive(
    ["palette", query],
    (signal) => api.GET("/v1/sandboxes", { params: { query }, signal }),
    { every: false },
  );
  const sandboxes = found.data?.sandboxes ?? [];
  const wanted = typed.toLowerCase().split(/\s+/);
  const groups = Object.entries(useGroups())
    .map(([heading, actions]) => ({
      heading,
      actions: actions.filter(({ title, keywords = "" }) =>
        wanted.every((word) => `${title} ${keywords}`.toLowerCase().includes(word)),
      ),
    }))
    .filter(({ actions }) => actions.length > 0);
  const values = [
    ...groups.flatMap(({ actions }) => actions.map(({ title }) => title)),
    ...sandboxes.map(({ id }) => id),
  ];
  const pick = (run: () => unknown) => () => {
    show(null);
    run();
  };
  return (
    <Modal label="Search" className="palette" light>
      <Command
        label="Search"
        shouldFilter={false}
        vimBindings={false}
        loop
        value={values.includes(chosen) ? chosen : (values[0] ?? "")}
        onValueChange={setChosen}
      >
        <div className="palette-input">
          <Search />
          <Command.Input
            value={typed}
            onValueChange={setTyped}
            maxLength={200}
            placeholder="Search pages, actions and sandboxes"
          />
        </div>
        <Command.List>
          {groups.map(({ heading, actions }) => (
            <Command.Group key={heading} heading={heading}>
              {actions.map(({ title, icon: Icon, run }) => (
                <Command.Item key={title} value={title} onSelect={pick(run)}>
                  <Icon />
                  {title}
                </Command.Item>
              ))}
            </Command.Group>
          ))}
          {sandboxes.length > 0 && (
            <Command.Group heading="Sandboxes">
              {sandboxes.map(({ id, name, goal, status }) => (
                <Command.Item
                  key={id}
                  value={id}
                  onSelect={pick(() => navigate(`/sandboxes/${id}`))}
                >
                  <Box />
                  <span className="clip">
                    {name ?? id} <span className="faint">{goal}</span>
                  </span>
                  <Status of={status} />
                </Command.Item>
              ))}
            </Command.Group>
          )}
        </Command.List>
        {values.length === 0 && found.isSuccess && <p className="faint">Nothing matches.</p>}
        <Trouble error={found.error} retry={found.refetch} />
      </Command>
    </Modal>
  );
}
