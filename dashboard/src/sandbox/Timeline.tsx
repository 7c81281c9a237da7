import type { Sandbox } from "../api/client";
import { usePages } from "../api/queries";
import { Loaded, Notice } from "../ui/Notice";
import { More } from "../ui/Table";
import { StepItem } from "./StepItem";
import { useSandbox } from "./state";

export function Timeline({ sandbox }: { sandbox: Sandbox }) {
  const { api, id, path, mayAct } = useSandbox(sandbox);
  const pages = usePages(["steps", id], (cursor, signal) =>
    api.GET("/v1/sandboxes/{id}/steps", { params: { path, query: { cursor } }, signal }),
  );
  const has = (limitation: string) => sandbox.limitations?.some(({ name }) => name === limitation);
  return (
    <>
      {sandbox.limitations && (
        <details className="panel">
          <summary>
            This sandbox differs from the usual in {sandbox.limitations.length} ways
          </summary>
          <ul>
            {sandbox.limitations.map(({ name, effect }) => (
              <li key={name}>{effect}</li>
            ))}
          </ul>
        </details>
      )}
      {has("unenforced_network") && (
        <Notice>This cluster does not enforce NetworkPolicy, so egress rules can be evaded.</Notice>
      )}
      {mayAct && !sandbox.checkpoints && (
        <Notice>
          It has no automatic checkpoints, so its steps show no changed files, and most cannot be
          rewound to.
        </Notice>
      )}
      {sandbox.checkpointNotice && <Notice>{sandbox.checkpointNotice}</Notice>}
      <Loaded query={pages.query}>
        {(data) => {
          const steps = data.pages.flatMap((page) => page.steps);
          const latest = steps.find(({ execId, kind }) => execId && kind !== "service");
          return (
            <ol className="timeline" aria-label="Timeline, newest first">
              {steps.map((step) => (
                <StepItem key={step.id} sandbox={sandbox} step={step} latest={step === latest} />
              ))}
            </ol>
          );
        }}
      </Loaded>
      <More pages={pages} />
    </>
  );
}
