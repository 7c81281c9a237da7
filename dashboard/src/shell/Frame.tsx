import { KeyRound, LogOut, Menu, Search } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Link, useLocation } from "wouter";
import { ChangePassword } from "../access/ChangePassword";
import { signOut } from "../access/session";
import { useInbox, useProject } from "../api/project";
import { isHeldUp } from "../inbox/Resume";
import { NoCredits } from "../setup/Credits";
import { NewProject } from "../setup/ProjectSettings";
import { Button } from "../ui/Button";
import { Modal, useDialog } from "../ui/Dialog";
import { Segments } from "../ui/Form";
import { Logo } from "../ui/Logo";
import { Notice } from "../ui/Notice";
import { Palette } from "./Palette";
import { PLACES } from "./places";
import { setTheme, THEMES, useTheme } from "./theme";

const NEW_PROJECT = "+";
const SHORTCUT = /Mac|iP/.test(navigator.platform) ? "⌘K" : "Ctrl K";

export function Frame({ children }: { children: ReactNode }) {
  const { project } = useProject();
  const show = useDialog();
  const [path] = useLocation();
  const page = path.split("/", 3).join("/");

  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      // A dialog may hold typed text, and a terminal or a screen has its own use for Ctrl K.
      if (
        event.key?.toLowerCase() !== "k" ||
        !(event.ctrlKey || event.metaKey) ||
        event.defaultPrevented
      )
        return;
      event.preventDefault();
      const open = document.querySelector("dialog[open]");
      if (!open || open.matches(".palette")) show(open ? null : <Palette />);
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [show]);
  useEffect(() => {
    if (page) scrollTo(0, 0);
  }, [page]);

  const drawer = (
    <Modal label="Menu" className="drawer" light quiet>
      <Sidebar onLeave={() => show(null)} />
    </Modal>
  );
  return (
    <div className="frame">
      <a className="skip" href="#main">
        Skip to the content
      </a>
      <header>
        <Sidebar />
        <div className="topbar">
          <Button icon={Menu} label="Menu" tone="quiet" onClick={() => show(drawer)} />
          <strong>{project.name}</strong>
          <Link className="button quiet" href="/inbox">
            Inbox <Waiting />
          </Link>
          <Button icon={Search} label="Search" tone="quiet" onClick={() => show(<Palette />)} />
        </div>
      </header>
      <main id="main" tabIndex={-1}>
        {!project.on && path !== "/setup/project" && (
          <Notice tone="warning">
            This project is turned off, so no sandbox starts.{" "}
            <Link href="/setup/project">Turn it on in Setup.</Link>
          </Notice>
        )}
        <NoCredits />
        {children}
      </main>
    </div>
  );
}

function Waiting() {
  const inbox = useInbox().data;
  const waiting = inbox
    ? inbox.takeovers.length +
      inbox.reviews.filter((each) => each.status === "pending" || isHeldUp(each)).length +
      inbox.feedback.length
    : 0;
  return waiting > 0 && <span className="count">{waiting}</span>;
}

function Sidebar({ onLeave }: { onLeave?: () => void }) {
  const { session, project } = useProject();
  const show = useDialog();
  const [path, navigate] = useLocation();
  return (
    <div className="sidebar">
      <div className="switcher">
        <Logo />
        <select
          aria-label="Project"
          value={project.name}
          onChange={({ target }) =>
            target.value === NEW_PROJECT ? show(<NewProject />) : navigate(`~/p/${target.value}`)
          }
        >
          {session.projects.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
          {session.owner && <option value={NEW_PROJECT}>New project…</option>}
        </select>
      </div>
      <Button icon={Search} onClick={() => show(<Palette />)}>
        Search <kbd>{SHORTCUT}</kbd>
      </Button>
      <nav aria-label="Pages">
        {PLACES.map((group) => (
          <ul key={group[0]?.href}>
            {group.map(({ title, href, icon: Icon, holds }) => (
              <li key={href}>
                <Link
                  href={href}
                  aria-current={holds.test(path) ? "page" : undefined}
                  onClick={onLeave}
                >
                  <Icon />
                  {title}
                  {href === "/inbox" && <Waiting />}
                </Link>
              </li>
            ))}
          </ul>
        ))}
      </nav>
      <Segments label="Theme" options={THEMES} value={useTheme()} onChange={setTheme} />
      <div className="account">
        <span className="clip">{session.name}</span>
        <Button
          icon={KeyRound}
          label="Change password"
          tone="quiet"
          small
          onClick={() => show(<ChangePassword />)}
        />
        <Button icon={LogOut} label="Sign out" tone="quiet" small onClick={() => signOut()} />
      </div>
    </div>
  );
}
