// The suite has no option for a key, so this is loaded into its process. A proxy could add one too,
// but the suite would then judge the proxy's handling of headers and streams.
import { subscribe } from "node:diagnostics_channel";
import type { ClientRequest } from "node:http";

const authorization = `Bearer ${process.env.CONFORMANCE_KEY}`;

subscribe("undici:request:create", (message) => {
  const { request } = message as { request: { addHeader(name: string, value: string): void } };
  request.addHeader("Authorization", authorization);
});

subscribe("http.client.request.created", (message) => {
  (message as { request: ClientRequest }).request.setHeader("Authorization", authorization);
});
