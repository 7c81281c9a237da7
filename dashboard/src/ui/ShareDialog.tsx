import { encode } from "uqr";
import { Snippet } from "./Copy";
import { Dialog } from "./Dialog";
import { Notice } from "./Notice";

function QrCode({ text }: { text: string }) {
  const { data, size } = encode(text, { border: 3 });
  const path = data
    .flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : "")))
    .join("");
  return (
    <svg className="qr" viewBox={`0 0 ${size} ${size}`} role="img" aria-label="QR code of the link">
      <path d={path} />
    </svg>
  );
}

/** A link to pass on, or to open on a phone. */
export function ShareDialog({ title, url, about }: { title: string; url: string; about: string }) {
  const local = /(^|\.)localhost$|^127\.|^\[::1\]$/.test(new URL(url).hostname);
  return (
    <Dialog title={title} light>
      <p className="faint">{about}</p>
      <QrCode text={url} />
      <Snippet text={url} name="the link" />
      {local && (
        <Notice>
          This link opens only on Cubby's own machine. For a phone, start it with{" "}
          <code>./cubby up --listen 0.0.0.0</code>, or give it a public URL.
        </Notice>
      )}
    </Dialog>
  );
}
