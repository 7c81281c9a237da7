import type { Schemas, Transport } from "./transport.js";

const ROUTE = "/v1/sandboxes/{id}/executions/{execution}";

/** A piece of an execution's output, exactly as written. It may end inside a character. */
export interface OutputChunk {
  stream: "stdout" | "stderr";
  data: Uint8Array;
  /** Bytes of that stream that were lost just before these. */
  omittedBytes: number;
}

/** The calls on one execution. Its result and output stay readable after the sandbox has ended. */
export class ExecutionClient {
  readonly #transport: Transport;
  readonly #path: { id: string; execution: string };

  constructor(
    transport: Transport,
    sandbox: string,
    readonly id: string,
  ) {
    this.#transport = transport;
    this.#path = { id: sandbox, execution: id };
  }

  /** Its state and its output so far, once it has ended or `waitSec` is over. */
  get(waitSec = 0): Promise<Schemas["Execution"]> {
    const params = { path: this.#path, query: { waitSec } };
    return this.#transport.repeatable(() => this.#transport.api.GET(ROUTE, { params }));
  }

  /** Waits for its end, however long that takes. */
  async wait(): Promise<Schemas["Execution"]> {
    for (;;) {
      const execution = await this.get(45);
      if (execution.state !== "queued" && execution.state !== "running") return execution;
    }
  }

  /** Ends it, and with `terminateOnAbort` its sandbox too. */
  cancel(): Promise<Schemas["Execution"]> {
    const params = { path: this.#path };
    return this.#transport.repeatable(() => this.#transport.api.DELETE(ROUTE, { params }));
  }

  /** Its output as it is written, until it ends. A broken connection is taken up where it broke. */
  async *stream(): AsyncGenerator<OutputChunk, void> {
    let cursor: string | undefined;
    let pause = this.#transport.pacer();
    for (;;) {
      const params = { path: this.#path, query: { cursor } };
      const body = await this.#transport.repeatable(() =>
        this.#transport.api.GET(`${ROUTE}/stream`, { params, parseAs: "stream" }),
      );
      let cause: unknown = "the output ended early";
      try {
        for await (const line of lines(body ?? [])) {
          pause = this.#transport.pacer();
          const event: Schemas["OutputEvent"] = JSON.parse(line || "{}");
          if (event.execution) return;
          if (!event.stream) continue;
          cursor = event.cursor;
          const data = Buffer.from(event.data ?? "", "base64");
          yield { stream: event.stream, data, omittedBytes: event.omittedBytes ?? 0 };
        }
      } catch (error) {
        cause = error;
      }
      await pause(this.#transport.broken(cause));
    }
  }
}

/** Only whole lines. */
async function* lines(body: AsyncIterable<Uint8Array> | never[]): AsyncGenerator<string, void> {
  const decoder = new TextDecoder();
  let rest = "";
  for await (const bytes of body) {
    const parts = (rest + decoder.decode(bytes, { stream: true })).split("\n");
    rest = parts.pop() ?? "";
    yield* parts;
  }
}
