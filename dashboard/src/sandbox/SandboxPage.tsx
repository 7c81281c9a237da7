import {
  Camera,
  ChevronLeft,
  Copy,
  GitFork,
  Globe,
  LockKeyhole,
  MessageSquare,
  Moon,
  PanelTop,
  Play,
  Snowflake,
  Square,
  Sun,
  Timer,
} from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { Link, useLocation } from "wouter";
import { hasCode, type Sandbox } from "../api/client";
import { useInbox, useProject } from "../api/project";
import { useChange, useLive } from "../api/queries";
import { reviewPath } from "../inbox/InboxPage";
import { type Action, usePageActions } from "../shell/actions";
import { Button } from "../ui/Button";
import { copy } from "../ui/Copy";
import { useDialog } from "../ui/Dialog";
import { Loaded, Loading, Notice, Trouble } from "../ui/Notice";
import { Page, Tabs } from "../ui/Page";
import { Status } from "../ui/Status";
import { EditOwnRules, InjectSecrets } from "./Access";
import { Artifacts } from "./Artifacts";
import { Aside } from "./Aside";
import { Code } from "./Code";
import { AskForReview, Fork, Park, Renew, SaveSnapshot, Terminate } from "./dialogs";
import { Executions } from "./Executions";
import { Files } from "./Files";
import { Lifecycle } from "./Lifecycle";
import { Logs } from "./Logs";
import { RunCode } from "./RunCode";
import { rests, useSandbox } from "./state";
import { Timeline } from "./Timeline";

const Terminal = lazy(() => import("./Terminal"));
const Screen = lazy(() => import("./Screen"));

const TABS = {
  "": "Timeline",
  executions: "Executions",
  screen: "Screen",
  terminal: "Terminal",
  code: "Code",
  files: "Files",
  artifacts: "Artifacts",
  logs: "Logs",
};

const BACK = (
  <Link className="back" href="/">
    <ChevronLeft /> Runs
  </Link>
);

export function SandboxPage({ id, tab }: { id: string; tab: string }) {
  const { api } = useProject();
  const query = useLive(["sandbox", id], (signal) =>
    api.GET("/v1/sandboxes/{id}", { params: { path: { id } }, signal }),
  );
  if (!query.data || hasCode(query.error, "not_found")) {
    return (
      <Page title="Sandbox" above={BACK}>
        <Loaded query={query}>{() => null}</Loaded>
      </Page>
    );
  }
  return (
    <Details
      sandbox={query.data}
      tab={Object.hasOwn(TABS, tab) ? tab : ""}
      trouble={<Trouble error={query.error} retry={query.refetch} />}
    />
  );
}

function Details({ sandbox, tab, trouble }: { sandbox: Sandbox; tab: string; trouble: ReactNode }) {
  const { api, id, path, mayAct } = useSandbox(sandbox);
  const show = useDialog();
  const [, navigate] = useLocation();
  const move = useChange((to: "freeze" | "wake") =>
    api.POST(`/v1/sandboxes/{id}/${to}`, { params: { path } }),
  );
  // Leaving its tab must not end the shell.
  const [terminalSeen, setTerminalSeen] = useState(false);
  if (tab === "terminal" && !terminalSeen) setTerminalSeen(true);

  const run = { title: "Run code", icon: Play, run: () => show(<RunCode sandbox={sandbox} />) };
  const terminate = {
    title: "Terminate",
    icon: Square,
    keywords: "stop end",
    run: () => show(<Terminate sandbox={sandbox} />),
  };
  const others: Action[] = [
    { title: "Fork", icon: GitFork, run: () => show(<Fork sandbox={sandbox} />) },
    { title: "Save a snapshot", icon: Camera, run: () => show(<SaveSnapshot sandbox={sandbox} />) },
    {
      title: "Ask for a review",
      icon: MessageSquare,
      run: () => show(<AskForReview sandbox={sandbox} />),
    },
    {
      title: "Change deadlines",
      icon: Timer,
      keywords: "renew lifetime idle",
      run: () => show(<Renew sandbox={sandbox} />),
    },
    ...(rests(sandbox)
      ? [{ title: "Wake", icon: Sun, run: () => move.mutate("wake") }]
      : sandbox.limitations?.some(({ name }) => name === "no_freezing")
        ? []
        : [{ title: "Freeze", icon: Snowflake, run: () => move.mutate("freeze") }]),
    ...(sandbox.status === "parked"
      ? []
      : [{ title: "Park", icon: Moon, run: () => show(<Park sandbox={sandbox} />) }]),
  ];
  const access: Action[] = [
    {
      title: "Inject secrets",
      icon: LockKeyhole,
      run: () => show(<InjectSecrets sandbox={sandbox} />),
    },
    {
      title: "Edit the sandbox's egress rules",
      icon: Globe,
      keywords: "network allowlist deny",
      run: () => show(<EditOwnRules sandbox={sandbox} />),
    },
  ];
  usePageActions([
    ...(mayAct ? [run, ...others, ...access, terminate] : []),
    { title: "Copy the sandbox's id", icon: Copy, run: () => copy(id) },
    ...Object.entries(TABS).map(([name, title]) => ({
      title: `Show ${title}`,
      icon: PanelTop,
      run: () => navigate(`/sandboxes/${id}/${name}`),
    })),
  ]);

  return (
    <Page
      title={sandbox.name ?? id}
      above={BACK}
      beside={<Status of={sandbox.status} />}
      about={sandbox.goal}
      actions={
        mayAct && (
          <>
            <Button icon={Play} tone="primary" onClick={run.run}>
              Run code
            </Button>
            <Button icon={Square} onClick={terminate.run}>
              Terminate
            </Button>
            <Menu actions={others} />
          </>
        )
      }
    >
      {trouble}
      <Trouble error={move.error} />
      <Requests id={id} />
      <Lifecycle sandbox={sandbox} />
      <div className="with-aside">
        <div className="stack">
          <Tabs label="Sandbox" base={`/sandboxes/${id}`} tabs={TABS} current={tab} />
          {tab === "" && <Timeline sandbox={sandbox} />}
          {tab === "executions" && <Executions sandbox={sandbox} />}
          {tab === "code" && <Code sandbox={sandbox} />}
          {tab === "files" && <Files sandbox={sandbox} />}
          {tab === "artifacts" && <Artifacts sandbox={sandbox} />}
          {tab === "logs" && <Logs sandbox={sandbox} />}
          <Suspense fallback={<Loading />}>
            {tab === "screen" && <Screen sandbox={sandbox} />}
          </Suspense>
          <div hidden={tab !== "terminal"}>
            <Suspense fallback={<Loading />}>
              {terminalSeen && <Terminal sandbox={sandbox} />}
            </Suspense>
          </div>
        </div>
        <Aside sandbox={sandbox} />
      </div>
    </Page>
  );
}

function Menu({ actions }: { actions: Action[] }) {
  return (
    <span className="menu">
      <Button popoverTarget="sandbox-menu">More</Button>
      <div id="sandbox-menu" popover="auto">
        {actions.map(({ title, icon, run }) => (
          <Button
            key={title}
            icon={icon}
            tone="quiet"
            popoverTarget="sandbox-menu"
            popoverTargetAction="hide"
            onClick={run}
          >
            {title}
          </Button>
        ))}
      </div>
    </span>
  );
}

/** What this sandbox's agent wants of a person. */
function Requests({ id }: { id: string }) {
  const inbox = useInbox().data;
  const takeovers = inbox?.takeovers.filter(({ sandboxId }) => sandboxId === id) ?? [];
  const reviews =
    inbox?.reviews.filter(({ sandboxId, status }) => sandboxId === id && status === "pending") ??
    [];
  const requests = [
    ...takeovers.map(({ takeoverId, note }) => ({
      key: takeoverId,
      title: "The agent needs you.",
      text: note,
      action: "Take over",
      href: `/takeovers/${takeoverId}`,
    })),
    ...reviews.map(({ reviewId, what, shareUrl }) => ({
      key: reviewId,
      title: "Ready for review.",
      text: what,
      action: "Review",
      href: shareUrl && reviewPath(shareUrl),
    })),
  ];
  return requests.map(({ key, title, text, action, href }) => (
    <Notice
      key={key}
      tone="warning"
      action={
        href && (
          <Link className="button small" href={href}>
            {action}
          </Link>
        )
      }
    >
      <span className="clamp">
        <strong>{title}</strong> {text}
      </span>
    </Notice>
  ));
}
