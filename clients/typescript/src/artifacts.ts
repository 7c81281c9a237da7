import { type Query, type Schemas, segment, type Transport } from "./transport.js";

/** The calls on the project's artifacts. */
export class ArtifactClient {
  readonly #transport: Transport;
  readonly #api: Transport["api"];

  constructor(transport: Transport) {
    this.#transport = transport;
    this.#api = transport.api;
  }

  /** One page of the project's artifacts, or of one sandbox's, each with a fresh link. */
  list(query: Query<"listArtifacts"> = {}): Promise<Schemas["ArtifactPage"]> {
    return this.#transport.repeatable(() => this.#api.GET("/v1/artifacts", { params: { query } }));
  }

  /** An artifact's content, also after its sandbox has ended. */
  async download(artifactId: string): Promise<Uint8Array> {
    const params = { path: { artifactId: segment(artifactId) } };
    const content = await this.#transport.repeatable(() =>
      this.#api.GET("/v1/artifacts/{artifactId}/content", { params, parseAs: "arrayBuffer" }),
    );
    return new Uint8Array(content ?? []);
  }
}
