import { randomUUID } from "node:crypto";
import { CodeClient } from "./code.js";
import { ExecutionClient } from "./execution.js";
import { FileClient } from "./files.js";
import { type Reply, type Schemas, segment, type Transport } from "./transport.js";

/** For `chromium.connectOverCDP(url, { headers })`. */
export interface CdpConnection {
  url: string;
  headers: Record<string, string>;
  expiresAt: string;
}

/** The calls on one sandbox. */
export class SandboxClient {
  readonly #transport: Transport;
  readonly #api: Transport["api"];

  constructor(
    transport: Transport,
    readonly id: string,
  ) {
    this.#transport = transport;
    this.#api = transport.api;
  }

  /** Looks at the sandbox, which neither wakes it nor counts as activity. */
  status(): Promise<Schemas["Sandbox"]> {
    return this.#transport.repeatable(() => this.#api.GET("/v1/sandboxes/{id}", this.#at()));
  }

  /** Ends the sandbox and deletes its files. Its artifacts and history stay. */
  stop(): Promise<Schemas["StopResult"]> {
    return this.#repeatableById(() => this.#api.DELETE("/v1/sandboxes/{id}", this.#at()));
  }

  /** Submits an execution. With no `key`, it gets a random one. */
  async execute(request: Schemas["ExecuteRequest"]): Promise<ExecutionClient> {
    const body = { ...request, key: request.key?.trim() || randomUUID() };
    const { id } = await this.#repeatableById(() =>
      this.#api.POST("/v1/sandboxes/{id}/executions", { ...this.#at(), body }),
    );
    return this.execution(id);
  }

  /** Submits an execution, and waits for its end. Any state is a normal result. */
  async run(request: Schemas["ExecuteRequest"]): Promise<Schemas["Execution"]> {
    return (await this.execute(request)).wait();
  }

  /** Addresses one execution. Makes no call. */
  execution(id: string): ExecutionClient {
    return new ExecutionClient(this.#transport, this.id, segment(id));
  }

  /** Addresses its code interpreter. */
  get code(): CodeClient {
    return new CodeClient(this.#transport, this.id);
  }

  /** Addresses its files. */
  get files(): FileClient {
    return new FileClient(this.#transport, this.id);
  }

  /** Gives secrets to its later commands, as environment variables. */
  async inject(names: string[]): Promise<void> {
    await this.#repeatableById(() =>
      this.#api.POST("/v1/sandboxes/{id}/secrets", { ...this.#at(), body: { names } }),
    );
  }

  /** Replaces its own egress rules, also for open connections. Its project's go on holding. */
  setEgress(body: Schemas["EgressRules"]): Promise<Schemas["Egress"]> {
    return this.#repeatableById(() =>
      this.#api.POST("/v1/sandboxes/{id}/egress", { ...this.#at(), body }),
    );
  }

  /** Leave for one CDP connection to the sandbox's browser, within 30 seconds. */
  async cdp(): Promise<CdpConnection> {
    const { url, expiresAt } = await this.#transport.repeatable(() =>
      this.#api.POST("/v1/sandboxes/{id}/cdp", this.#at()),
    );
    return { url, expiresAt, headers: { ...this.#transport.headers } };
  }

  /** By the time of a repeat, a name may be another sandbox's. */
  #repeatableById<T>(call: () => Promise<Reply<T>>): Promise<T> {
    return /^sbx_\w{20}$/.test(this.id)
      ? this.#transport.repeatable(call)
      : this.#transport.once(call);
  }

  #at() {
    return { params: { path: { id: this.id } } };
  }
}
