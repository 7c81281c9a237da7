import { Check, Copy } from "lucide-react";
import { type ComponentProps, useEffect, useState } from "react";
import { Button } from "./Button";

/** The clipboard's own interface is missing on plain HTTP, as on a LAN. */
export async function copy(text: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    const supply = (event: ClipboardEvent) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    const focused = document.activeElement;
    const selection = Object.assign(document.createElement("textarea"), {
      value: text,
      readOnly: true,
    });
    selection.className = "unseen";
    (focused?.closest("dialog") ?? document.body).append(selection);
    selection.select();
    document.addEventListener("copy", supply, { once: true });
    document.execCommand("copy");
    selection.remove();
    if (focused instanceof HTMLElement) focused.focus();
  }
}

export function CopyButton({ text, ...rest }: { text: string } & ComponentProps<typeof Button>) {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setCopied(false), copied ? 1500 : 0);
    return () => clearTimeout(timer);
  }, [copied]);
  return (
    <>
      <Button
        icon={copied ? Check : Copy}
        onClick={() => copy(text).then(() => setCopied(true))}
        {...rest}
      />
      <span className="unseen" role="status">
        {copied && "Copied"}
      </span>
    </>
  );
}

/** Text to take elsewhere. */
export function Snippet({ text, name }: { text: string; name: string }) {
  return (
    <div className="snippet">
      <pre>{text}</pre>
      <CopyButton text={text} label={`Copy ${name}`} tone="quiet" small />
    </div>
  );
}

/** A short value, such as an id, with a way to copy it whole. */
export function Copyable({
  text,
  name,
  shown = text,
}: {
  text: string;
  name: string;
  shown?: string;
}) {
  return (
    <span className="copyable">
      <code title={text}>{shown}</code>
      <CopyButton text={text} label={`Copy ${name}`} tone="quiet" small />
    </span>
  );
}
