import type { Schemas, Transport } from "./transport.js";

/** The calls on the project's secrets. */
export class SecretClient {
  readonly #transport: Transport;
  readonly #api: Transport["api"];

  constructor(transport: Transport) {
    this.#transport = transport;
    this.#api = transport.api;
  }

  /** The project's secrets, without their values. */
  async list(): Promise<Schemas["Secret"][]> {
    return (await this.#transport.repeatable(() => this.#api.GET("/v1/secrets"))).secrets;
  }

  /** Makes or replaces one secret, or those of a .env file. It needs the scope admin. */
  async set(body: Schemas["SecretRequest"]): Promise<Schemas["Secret"][]> {
    return (await this.#transport.repeatable(() => this.#api.POST("/v1/secrets", { body })))
      .secrets;
  }
}
