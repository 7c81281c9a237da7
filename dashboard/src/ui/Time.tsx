import { useSyncExternalStore } from "react";
import { serverNow } from "../api/client";
import { duration, moment, relative } from "./format";

const watchers = new Set<() => void>();
setInterval(() => {
  if (!document.hidden) for (const watcher of watchers) watcher();
}, 1000);

function subscribe(watcher: () => void) {
  watchers.add(watcher);
  return () => watchers.delete(watcher);
}

/** Draws again only when the words change. */
function Ticking({ at, text }: { at: string; text(): string }) {
  return (
    <time dateTime={at} title={moment(at)}>
      {useSyncExternalStore(subscribe, text)}
    </time>
  );
}

export function When({ at }: { at: string }) {
  return <Ticking at={at} text={() => relative(at)} />;
}

export function Countdown({ to }: { to: string }) {
  const left = () => Math.max(0, Math.ceil((Date.parse(to) - serverNow()) / 1000) * 1000);
  return <Ticking at={to} text={() => duration(left())} />;
}
