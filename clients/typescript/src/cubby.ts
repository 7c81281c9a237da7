import { randomUUID } from "node:crypto";
import { ArtifactClient } from "./artifacts.js";
import { PromptClient } from "./prompt.js";
import { SandboxClient } from "./sandbox.js";
import { SecretClient } from "./secrets.js";
import { type CubbyOptions, type Query, type Schemas, segment, Transport } from "./transport.js";

/** A client for one Cubby server. While that is out of reach, it repeats only what is safe. */
export class Cubby {
  readonly #transport: Transport;

  constructor(options: CubbyOptions = {}) {
    this.#transport = new Transport(options);
  }

  /** Every other route, typed by the OpenAPI document, through openapi-fetch. It retries nothing. */
  get api(): Transport["api"] {
    return this.#transport.api;
  }

  /** Starts a sandbox, which takes executions at once. With no `key`, it gets a random one. */
  async start(request: Schemas["StartRequest"] = {}): Promise<SandboxClient> {
    const body = { ...request, key: request.key?.trim() || randomUUID() };
    const started = await this.#transport.repeatable(() =>
      this.api.POST("/v1/sandboxes", { body }),
    );
    return this.sandbox(started.id);
  }

  /** Addresses a sandbox by its id or name. Makes no call. */
  sandbox(id: string): SandboxClient {
    return new SandboxClient(this.#transport, segment(id));
  }

  /** Addresses the project's agent. */
  get prompts(): PromptClient {
    return new PromptClient(this.#transport);
  }

  /** One page of the project's sandboxes, newest first. */
  list(query: Query<"listSandboxes"> = {}): Promise<Schemas["SandboxPage"]> {
    return this.#transport.repeatable(() => this.api.GET("/v1/sandboxes", { params: { query } }));
  }

  /** The totals of the sandboxes admitted on a UTC day, such as 2030-01-31; by default today. */
  usage(day?: string): Promise<Schemas["DayUsage"]> {
    return this.#transport.repeatable(() =>
      this.api.GET("/v1/usage", { params: { query: { day } } }),
    );
  }

  /** Addresses the project's secrets. */
  get secrets(): SecretClient {
    return new SecretClient(this.#transport);
  }

  /** Use, balance and cap: of every project for an owner, and otherwise of the caller's. */
  async credits(): Promise<Schemas["Credits"][]> {
    return (await this.#transport.repeatable(() => this.api.GET("/v1/credits"))).projects;
  }

  /** Addresses the project's artifacts. */
  get artifacts(): ArtifactClient {
    return new ArtifactClient(this.#transport);
  }
}
