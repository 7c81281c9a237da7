import { ScrollText, Search } from "lucide-react";
import { useState } from "react";
import type { Sandbox, Schemas } from "../api/client";
import { usePages } from "../api/queries";
import { Segments } from "../ui/Form";
import { clock, moment, readable } from "../ui/format";
import { Empty, Loaded } from "../ui/Notice";
import { More } from "../ui/Table";
import { useSandbox } from "./state";

export function Logs({ sandbox }: { sandbox: Sandbox }) {
  const { api, id } = useSandbox(sandbox);
  const [view, setView] = useState<"search" | "errors">("search");
  const [typed, setTyped] = useState("");
  const pages = usePages(["logs", id, view, typed], (cursor, signal) =>
    api.GET(`/v1/logs/${view}`, {
      params: { query: { sandboxId: id, query: typed, cursor } },
      signal,
    }),
  );
  return (
    <>
      <search className="row filters">
        <div className="with-icon">
          <Search />
          <input
            type="search"
            aria-label="Search the logs"
            placeholder="Search the logs"
            maxLength={500}
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
        </div>
        <Segments
          label="Which"
          options={{ search: "All", errors: "Errors" }}
          value={view}
          onChange={setView}
        />
      </search>
      <Loaded query={pages.query}>
        {(data) => {
          const entries = data.pages.flatMap((page) => page.entries);
          return entries.length > 0 ? (
            <Entries label="Log entries, newest first" entries={entries} />
          ) : (
            <Empty icon={ScrollText} title="No entries">
              The output of services, and the console of previewed pages, show here.
            </Empty>
          );
        }}
      </Loaded>
      <More pages={pages} />
    </>
  );
}

export function Entries({ label, entries }: { label: string; entries: Schemas["LogEntry"][] }) {
  const seen = new Map<string, number>();
  return (
    <ol className="entries card" aria-label={label}>
      {entries.map(({ at, level, source, service, message, location, stack, count = 1 }) => {
        seen.set(at, (seen.get(at) ?? 0) + 1);
        return (
          <li key={`${at} ${seen.get(at)}`} className={level}>
            <time className="faint" dateTime={at} title={moment(at)}>
              {clock(at)}
            </time>
            <span className="faint clip">{source === "page" ? "page" : (service ?? source)}</span>
            <div>
              {(level === "error" || level === "warn") && (
                <span className="level">{count > 1 ? `${level} ×${count}` : level} </span>
              )}
              {readable(message)}
              {stack && (
                <details>
                  <summary>{location ?? "Stack"}</summary>
                  {stack}
                </details>
              )}
            </div>
          </li>
        );
      })}
    </ol>
  );
}
