import { FitAddon } from "@xterm/addon-fit";
import { Terminal as Xterm } from "@xterm/xterm";
import { SquareTerminal } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { openSocket, type Sandbox, type Schemas } from "../api/client";
import { Button } from "../ui/Button";
import { Empty, Notice } from "../ui/Notice";
import { useSandbox } from "./state";
import { Unavailable } from "./Unavailable";

const FONT = '13px "JetBrains Mono Variable"';
const PIECE_BYTES = 64 << 10;
/** A browser cannot slow a socket down, so beyond this much that is not yet drawn, output is skipped. */
const MAX_BACKLOG_BYTES = 2 << 20;
/** Only bash sets that variable. */
const BEST_SHELL = 'test -n "$BASH" && exec "$BASH"; exec sh';

export default function Terminal({ sandbox }: { sandbox: Sandbox }) {
  const { id, mayAct, urlOf } = useSandbox(sandbox);
  const [turn, setTurn] = useState(0);
  const [ended, setEnded] = useState<string>();
  const open = mayAct && (
    <Button
      tone={turn ? undefined : "primary"}
      small={turn > 0}
      onClick={() =>
        document.fonts.load(FONT).finally(() => {
          setEnded(undefined);
          setTurn(turn + 1);
        })
      }
    >
      Open a terminal
    </Button>
  );
  if (turn === 0) {
    if (!mayAct) return <Unavailable sandbox={sandbox} what="a terminal" />;
    return (
      <Empty icon={SquareTerminal} title="A shell in this sandbox" action={open}>
        It is a step on the timeline, and ends when you leave this page.
        {sandbox.exclusive && " While it is open, this sandbox takes no other job."}
      </Empty>
    );
  }
  return (
    <div className="stack">
      {ended && <Notice action={open}>{ended}</Notice>}
      <Shell key={turn} url={urlOf(`/v1/sandboxes/${id}/attach`)} onEnd={setEnded} />
      {!ended && (
        <p className="faint fine">Type exit to close it. Shift with Tab moves the focus out.</p>
      )}
    </div>
  );
}

function Shell({ url, onEnd }: { url: string; onEnd(why: string): void }) {
  const ref = useRef<HTMLDivElement>(null);
  const [first] = useState(url);
  useEffect(() => (ref.current ? attach(ref.current, first, onEnd) : undefined), [first, onEnd]);
  return (
    <div className="terminal-box">
      <div ref={ref} />
    </div>
  );
}

/** Returns what ends it. */
function attach(element: HTMLElement, url: string, onEnd: (why: string) => void): () => void {
  const xterm = new Xterm({
    fontFamily: '"JetBrains Mono Variable", monospace',
    fontSize: 13,
    scrollback: 5000,
    minimumContrastRatio: 4.5,
    theme: { background: "#101114", foreground: "#e6e7ea" },
  });
  const fit = new FitAddon();
  xterm.loadAddon(fit);
  xterm.open(element);
  xterm.attachCustomKeyEventHandler(({ key, shiftKey }) => !(key === "Tab" && shiftKey));
  fit.fit();
  xterm.focus();
  const resizing = new ResizeObserver(() => element.offsetWidth > 0 && fit.fit());
  resizing.observe(element);

  const socket = openSocket(url);
  const early: (string | Uint8Array<ArrayBuffer>)[] = [];
  const send = (frame: (typeof early)[number]) =>
    socket.readyState === WebSocket.CONNECTING ? early.push(frame) : socket.send(frame);
  const size = () => ({ rows: xterm.rows, columns: xterm.cols });
  const request: Schemas["ExecRequest"] = {
    cmd: BEST_SHELL,
    note: "A terminal in the dashboard",
    terminal: size(),
    keepStdinOpen: true,
    timeoutSec: 0,
  };
  send(JSON.stringify(request));
  xterm.onResize(() => send(JSON.stringify({ resize: size() })));
  xterm.onData((text) => {
    const typed = new TextEncoder().encode(text);
    for (let at = 0; at < typed.length; at += PIECE_BYTES)
      send(typed.subarray(at, at + PIECE_BYTES));
  });

  let why = "The connection was lost, which ends the shell.";
  let backlog = 0;
  let skipping = false;
  socket.onopen = () => early.splice(0).forEach(send);
  socket.onclose = () => onEnd(why);
  socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
    if (typeof data === "string") {
      const { result, problem }: Schemas["AttachMessage"] = JSON.parse(data);
      if (problem) why = `${problem.message} ${problem.next}`;
      if (result)
        why =
          result.status === "exited"
            ? "The shell has ended."
            : (result.message ?? "The shell was stopped.");
    } else if (backlog > MAX_BACKLOG_BYTES) {
      if (!skipping)
        xterm.write("\r\n[Output came too fast to show. The timeline has its log.]\r\n");
      skipping = true;
    } else {
      skipping = false;
      backlog += data.byteLength;
      xterm.write(new Uint8Array(data, 1), () => {
        backlog -= data.byteLength;
      });
    }
  };
  return () => {
    socket.onclose = null;
    socket.close();
    resizing.disconnect();
    xterm.dispose();
  };
}
