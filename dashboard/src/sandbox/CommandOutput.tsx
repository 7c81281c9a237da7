import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { result, type Sandbox, type Schemas } from "../api/client";
import { useLive } from "../api/queries";
import { Button } from "../ui/Button";
import { bytes } from "../ui/format";
import { Loaded, Notice, Trouble } from "../ui/Notice";
import { Streams } from "../ui/Output";
import { useSandbox } from "./state";

interface Props {
  sandbox: Sandbox;
  execId: string;
}

/** The server gives only the head and tail of each stream, so no amount of output reaches the page. */
export function CommandOutput({ sandbox, execId }: Props) {
  const { api, id } = useSandbox(sandbox);
  const query = useLive(
    ["output", execId],
    (signal) =>
      api.GET("/v1/sandboxes/{id}/processes/{execId}", {
        params: { path: { id, execId }, query: { waitSec: 0 } },
        signal,
      }),
    { every: (latest) => latest?.stillRunning !== false && 1000 },
  );
  return (
    <Loaded query={query}>
      {(output) => (
        <>
          <Streams {...output} follow />
          {(output.timedOut || output.outOfMemory || output.status === "unknown") && (
            <Notice tone="warning">{output.message}</Notice>
          )}
          {output.truncated && (
            <Truncated
              sandbox={sandbox}
              execId={execId}
              omitted={output.stdoutOmittedBytes + output.stderrOmittedBytes}
            />
          )}
        </>
      )}
    </Loaded>
  );
}

export function Truncated({ sandbox, execId, omitted }: Props & { omitted?: number }) {
  const { api, id } = useSandbox(sandbox);
  const download = useMutation({
    async mutationFn() {
      const params = { path: { id, execId }, query: { follow: false } };
      const lines = await result(
        api.GET("/v1/sandboxes/{id}/processes/{execId}/stream", { params, parseAs: "text" }),
      );
      const link = document.createElement("a");
      link.href = URL.createObjectURL(new Blob(lines.split("\n").filter(Boolean).flatMap(pieces)));
      link.download = `${execId}.log`;
      link.click();
      URL.revokeObjectURL(link.href);
    },
  });
  return (
    <>
      <Notice
        action={
          <Button icon={Download} small busy={download.isPending} onClick={() => download.mutate()}>
            Download the log
          </Button>
        }
      >
        The output is truncated: {omitted ? bytes(omitted) : "some"} of its middle is left out.
      </Notice>
      <Trouble error={download.error} />
    </>
  );
}

function pieces(line: string): BlobPart[] {
  const { data = "", omittedBytes }: Schemas["OutputEvent"] = JSON.parse(line);
  const content = Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
  return omittedBytes ? [`\n[${omittedBytes} bytes were not kept]\n`, content] : [content];
}
