import { type Schemas, segment, type Transport } from "./transport.js";

/** The calls on one sandbox's code interpreter. */
export class CodeClient {
  readonly #transport: Transport;
  readonly #api: Transport["api"];
  readonly #id: string;

  constructor(transport: Transport, id: string) {
    this.#transport = transport;
    this.#api = transport.api;
    this.#id = id;
  }

  /** Runs code on a Jupyter kernel, and waits for its end. An error is a normal result. */
  async run(body: Schemas["CellRequest"]): Promise<Schemas["Cell"]> {
    let cell = await this.#transport.once(() =>
      this.#api.POST("/v1/sandboxes/{id}/cells", { params: { path: { id: this.#id } }, body }),
    );
    while (cell.stillRunning) {
      const params = { path: { id: this.#id, execId: cell.execId } };
      cell = await this.#transport.repeatable(() =>
        this.#api.GET("/v1/sandboxes/{id}/cells/{execId}", { params }),
      );
    }
    return cell;
  }

  /** The contexts in which code runs. */
  async contexts(): Promise<Schemas["CodeContext"][]> {
    const list = await this.#transport.repeatable(() =>
      this.#api.GET("/v1/sandboxes/{id}/contexts", { params: { path: { id: this.#id } } }),
    );
    return list.contexts;
  }

  /** Ends a context's kernel, and with it its variables. */
  deleteContext(context: string): Promise<Schemas["Removal"]> {
    const params = { path: { id: this.#id, context: segment(context) } };
    return this.#transport.once(() =>
      this.#api.DELETE("/v1/sandboxes/{id}/contexts/{context}", { params }),
    );
  }
}
