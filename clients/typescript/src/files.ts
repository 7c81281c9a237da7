import { CubbyError, type Schemas, type Transport } from "./transport.js";

/** The calls on one sandbox's files. */
export class FileClient {
  readonly #transport: Transport;
  readonly #api: Transport["api"];
  readonly #id: string;

  constructor(transport: Transport, id: string) {
    this.#transport = transport;
    this.#api = transport.api;
    this.#id = id;
  }

  /** Replaces a file atomically, making its folders. It is not retried. */
  write(path: string, content: string | Uint8Array): Promise<Schemas["Written"]> {
    return this.#transport.once(() =>
      this.#api.PUT("/v1/sandboxes/{id}/files", {
        params: { path: { id: this.#id }, query: { path } },
        headers: { "Content-Type": "application/octet-stream" },
        body: content,
        bodySerializer: (bytes) => bytes,
      }),
    );
  }

  async read(path: string): Promise<Uint8Array> {
    const params = { path: { id: this.#id }, query: { path } };
    const content = await this.#transport.repeatable(() =>
      this.#api.GET("/v1/sandboxes/{id}/files", { params, parseAs: "arrayBuffer" }),
    );
    return new Uint8Array(content ?? []);
  }

  /** Keeps a file or folder as an artifact. The same content gives the same one. */
  async export(path: string, type?: string): Promise<Schemas["Artifact"]> {
    let result = await this.#transport.repeatable(() =>
      this.#api.POST("/v1/sandboxes/{id}/exports", {
        params: { path: { id: this.#id } },
        body: { paths: [path], type },
      }),
    );
    while (result.stillRunning) {
      const params = { path: { id: this.#id, exportId: result.exportId as string } };
      result = await this.#transport.repeatable(() =>
        this.#api.GET("/v1/sandboxes/{id}/exports/{exportId}", { params }),
      );
    }
    if (result.failed[0]) throw new CubbyError(result.failed[0].problem);
    return result.artifacts[0] as Schemas["Artifact"];
  }
}
