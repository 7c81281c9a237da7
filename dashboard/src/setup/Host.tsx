import { RefreshCw } from "lucide-react";
import { useProject } from "../api/project";
import { useLive } from "../api/queries";
import { Button } from "../ui/Button";
import { Snippet } from "../ui/Copy";
import { Loaded } from "../ui/Notice";
import { Section } from "../ui/Page";
import { Status } from "../ui/Status";

const WORST_FIRST = ["failed", "warning", "ok"];

export function Host() {
  const { api } = useProject();
  const query = useLive(["doctor"], () => api.GET("/v1/doctor"), { every: false });
  const again = (
    <Button icon={RefreshCw} busy={query.isFetching} onClick={() => query.refetch()}>
      Check again
    </Button>
  );
  const verdict = query.data?.ready
    ? "The host is ready."
    : "The host is not ready, so sandboxes cannot start.";
  return (
    <Section
      title="Host health"
      about={query.data ? verdict : "What cubby doctor finds."}
      actions={again}
    >
      <Loaded query={query}>
        {({ checks }) => (
          <ul className="checks card">
            {checks
              .toSorted(
                (one, other) => WORST_FIRST.indexOf(one.level) - WORST_FIRST.indexOf(other.level),
              )
              .map(({ name, level, detail, remedy }) => (
                <li key={`${name} ${detail}`}>
                  <Status of={level} />
                  <strong>{name}</strong>
                  <div className="stack">
                    <span className="faint">{detail}</span>
                    {remedy && <Remedy text={remedy} />}
                  </div>
                </li>
              ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}

/** A remedy that is a command ends in it, after a colon. */
function Remedy({ text }: { text: string }) {
  const [, words, command] = text.match(/^(.*?:) (.*[^.])$/) ?? [];
  return (
    <>
      <span>{words ?? text}</span>
      {command && <Snippet text={command} name="the command" />}
    </>
  );
}
