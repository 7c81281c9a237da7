import { randomUUID } from "node:crypto";
import { ExecutionClient } from "./execution.js";
import { CubbyError, type Schemas, segment, type Transport } from "./transport.js";

/** The calls on the agent that lives in the project's lasting sandbox. */
export class PromptClient {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** Waits until the agent exits, with any code. Throws if it times out, is cancelled or never begins. */
  async ask(request: string | Schemas["PromptRequest"]): Promise<Schemas["PromptResult"]> {
    let result = await this.submit(typeof request === "string" ? { prompt: request } : request);
    while (result.stillRunning) result = await this.get(result.execId, 45);
    if (result.problem) throw new CubbyError(result.problem);
    return result;
  }

  /** Waits no longer than `waitSec`. With no `key`, it gets a random one. */
  submit(request: Schemas["PromptRequest"]): Promise<Schemas["PromptResult"]> {
    const body = { ...request, key: request.key?.trim() || randomUUID() };
    return this.#transport.repeatable(() => this.#transport.api.POST("/v1/prompts", { body }));
  }

  /** A prompt with its output so far, once its turn has ended or `waitSec` is over. */
  get(execId: string, waitSec = 0): Promise<Schemas["PromptResult"]> {
    const params = { path: { execId: segment(execId) }, query: { waitSec } };
    return this.#transport.repeatable(() =>
      this.#transport.api.GET("/v1/prompts/{execId}", { params }),
    );
  }

  /** Begins a command in a new sandbox from the agent's snapshot, which ends with it. */
  run(body: Schemas["AgentCommandRequest"]): Promise<Schemas["AgentCommand"]> {
    return this.#transport.once(() =>
      this.#transport.api.POST("/v1/agent-sandbox/commands", { body }),
    );
  }

  /** Addresses a prompt or a command, to wait for it, stream it or cancel it. Makes no call. */
  execution({ sandboxId, execId }: { sandboxId: string; execId: string }): ExecutionClient {
    return new ExecutionClient(this.#transport, segment(sandboxId), segment(execId));
  }

  /** The agent's sandbox, its snapshot and its latest prompts. */
  status(): Promise<Schemas["AgentSandbox"]> {
    return this.#transport.repeatable(() => this.#transport.api.GET("/v1/agent-sandbox"));
  }

  /** Stops the agent's sandbox and deletes its snapshot, so that the next prompt starts afresh. */
  reset(query: { dryRun?: boolean } = {}): Promise<Schemas["Removal"]> {
    return this.#transport.once(() =>
      this.#transport.api.DELETE("/v1/agent-sandbox", { params: { query } }),
    );
  }
}
