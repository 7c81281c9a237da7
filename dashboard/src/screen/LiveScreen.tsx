import RFB from "@novnc/novnc";
import { Maximize2, Minimize2, MonitorOff } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState, useSyncExternalStore } from "react";
import { openSocket, type Problem } from "../api/client";
import { Button } from "../ui/Button";
import { Form } from "../ui/Form";
import { Empty, Loading } from "../ui/Notice";
import { interceptKeys, KEYS, paste } from "./keys";

const RETRY_MS = 3000;
const LOST: Problem = {
  code: "unavailable",
  message: "The screen is not connected.",
  next: "The connection was lost, or the sandbox has gone to rest.",
};

function onVisibility(changed: () => void) {
  document.addEventListener("visibilitychange", changed);
  return () => document.removeEventListener("visibilitychange", changed);
}

/** Watching comes back by itself, and pauses while hidden. Control wakes a sandbox, so only a person asks for it again. */
function useScreen(url: string, control: boolean) {
  const element = useRef<HTMLDivElement>(null);
  const [screen, setScreen] = useState<RFB>();
  const [problem, setProblem] = useState<Problem>();
  const [attempt, setAttempt] = useState(0);
  const wanted = useSyncExternalStore(onVisibility, () => control || !document.hidden);

  // biome-ignore lint/correctness/useExhaustiveDependencies: Each attempt connects anew.
  useEffect(() => {
    if (!element.current || !wanted) return;
    const over = new AbortController();
    const { signal } = over;
    const socket = openSocket(url);
    let why = LOST;
    let retry: number | undefined;
    // This comes before noVNC's own listener, which knows only binary frames.
    socket.addEventListener("message", (event) => {
      if (typeof event.data !== "string") return;
      event.stopImmediatePropagation();
      why = JSON.parse(event.data);
    });
    const rfb = new RFB(element.current, socket);
    Object.assign(rfb, { viewOnly: !control, scaleViewport: true, background: "transparent" });
    if (control) {
      interceptKeys(element.current, rfb, signal);
      setProblem(undefined);
    }
    const connected = () => {
      const canvas = element.current?.querySelector("canvas");
      canvas?.setAttribute("role", control ? "application" : "img");
      canvas?.setAttribute("aria-label", "The sandbox's screen");
      if (control) canvas?.setAttribute("tabindex", "0");
      setScreen(rfb);
      setProblem(undefined);
    };
    const disconnected = () => {
      over.abort();
      setScreen(undefined);
      setProblem(why);
      if (!control && why.code !== "invalid")
        retry = setTimeout(() => setAttempt((last) => last + 1), RETRY_MS);
    };
    rfb.addEventListener("connect", connected, { signal });
    rfb.addEventListener("disconnect", disconnected, { signal });
    return () => {
      clearTimeout(retry);
      const live = !signal.aborted;
      over.abort();
      if (live) rfb.disconnect();
      setScreen(undefined);
    };
  }, [url, control, wanted, attempt]);

  return { element, screen, problem, reconnect: () => setAttempt(attempt + 1) };
}

export function LiveScreen({
  url,
  control,
  children,
}: {
  url: string;
  control: boolean;
  children?: ReactNode;
}) {
  const { element, screen, problem, reconnect } = useScreen(url, control);
  const [actualSize, setActualSize] = useState(false);
  useEffect(() => {
    if (screen)
      Object.assign(screen, {
        scaleViewport: !actualSize,
        clipViewport: actualSize,
        dragViewport: actualSize,
      });
  }, [screen, actualSize]);
  return (
    <div className="screen">
      <div className="spread">
        <span className="faint fine">
          {screen &&
            (control
              ? "You have the mouse and keyboard. Shift with Esc leaves the screen."
              : "Live. You are only watching.")}
          {screen && actualSize && " Drag to move around."}
        </span>
        <span className="row tight">
          {screen && (
            <Button
              icon={actualSize ? Minimize2 : Maximize2}
              label={actualSize ? "Fit the screen" : "Actual size"}
              small
              onClick={() => setActualSize(!actualSize)}
            />
          )}
          {problem?.code !== "invalid" && children}
        </span>
      </div>
      {problem && (
        <Empty
          icon={MonitorOff}
          title={problem.message}
          action={
            control &&
            problem.code !== "invalid" && <Button onClick={reconnect}>Connect again</Button>
          }
        >
          {problem.next}
        </Empty>
      )}
      {!screen && !problem && <Loading />}
      <div ref={element} className="screen-view" hidden={!screen} />
      {control && screen && <Keyboard screen={screen} />}
    </div>
  );
}

/** For a phone, which shows no keyboard for a picture. */
function Keyboard({ screen }: { screen: RFB }) {
  const [text, setText] = useState("");
  function send() {
    if (text) paste(screen, text);
    setText("");
  }
  return (
    <Form className="row" onValues={send}>
      <input
        className="grow"
        aria-label="Text to send to the screen"
        placeholder="Text for the field in focus"
        autoComplete="off"
        autoCapitalize="off"
        autoCorrect="off"
        spellCheck={false}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <Button type="submit">Send text</Button>
      <span className="row tight">
        {Object.entries(KEYS).map(([name, keysym]) => (
          <Button key={name} tone="quiet" small onClick={() => screen.sendKey(keysym, null)}>
            {name}
          </Button>
        ))}
      </span>
    </Form>
  );
}
