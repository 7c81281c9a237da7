import { randomUUID } from "node:crypto";
import { ExecutionClient } from "./execution.js";
import { CubbyError, type Reply, type Schemas, segment, type Transport } from "./transport.js";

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

  /** Runs code on a Jupyter kernel, and waits for its end. An error is a normal result. */
  async code(body: Schemas["CellRequest"]): Promise<Schemas["Cell"]> {
    let cell = await this.#transport.once(() =>
      this.#api.POST("/v1/sandboxes/{id}/cells", { ...this.#at(), body }),
    );
    while (cell.stillRunning) {
      const params = { path: { id: this.id, execId: cell.execId } };
      cell = await this.#transport.repeatable(() =>
        this.#api.GET("/v1/sandboxes/{id}/cells/{execId}", { params }),
      );
    }
    return cell;
  }

  /** The contexts in which `code` runs. */
  async contexts(): Promise<Schemas["CodeContext"][]> {
    const list = await this.#transport.repeatable(() =>
      this.#api.GET("/v1/sandboxes/{id}/contexts", this.#at()),
    );
    return list.contexts;
  }

  /** Ends a context's kernel, and with it its variables. */
  removeContext(context: string): Promise<Schemas["Removal"]> {
    const params = { path: { id: this.id, context: segment(context) } };
    return this.#transport.once(() =>
      this.#api.DELETE("/v1/sandboxes/{id}/contexts/{context}", { params }),
    );
  }

  /** Replaces a file atomically, making its folders. It is not retried. */
  upload(path: string, content: string | Uint8Array): Promise<Schemas["Written"]> {
    return this.#transport.once(() =>
      this.#api.PUT("/v1/sandboxes/{id}/files", {
        params: { path: { id: this.id }, query: { path } },
        headers: { "Content-Type": "application/octet-stream" },
        body: content,
        bodySerializer: (bytes) => bytes,
      }),
    );
  }

  async download(path: string): Promise<Uint8Array> {
    const params = { path: { id: this.id }, query: { path } };
    const content = await this.#transport.repeatable(() =>
      this.#api.GET("/v1/sandboxes/{id}/files", { params, parseAs: "arrayBuffer" }),
    );
    return new Uint8Array(content ?? []);
  }

  /** Keeps a file or folder as an artifact. The same content gives the same one. */
  async export(path: string, type?: string): Promise<Schemas["Artifact"]> {
    let result = await this.#transport.repeatable(() =>
      this.#api.POST("/v1/sandboxes/{id}/exports", {
        ...this.#at(),
        body: { paths: [path], type },
      }),
    );
    while (result.stillRunning) {
      const params = { path: { id: this.id, exportId: result.exportId as string } };
      result = await this.#transport.repeatable(() =>
        this.#api.GET("/v1/sandboxes/{id}/exports/{exportId}", { params }),
      );
    }
    if (result.failed[0]) throw new CubbyError(result.failed[0].problem);
    return result.artifacts[0] as Schemas["Artifact"];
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
