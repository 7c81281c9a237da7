import { once } from "node:events";
import { request as httpRequest, type IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { installation } from "./installation.js";

/** Beyond the usual ones; `undefined` takes one of those away. */
export type Headers = Record<string, string | undefined>;

export interface Reply<Result = Record<string, unknown>> {
  id?: string | number;
  result?: Result;
  error?: { code: number; message: string; data?: unknown };
}

export function request(method: string, params?: object, id: string | number = 1) {
  return { jsonrpc: "2.0", id, method, params };
}

/** Sends what no official client would. A string goes as it is, and anything else as JSON. */
export async function send(
  body: unknown,
  changes: Headers = {},
  method = "POST",
  url = installation.url,
) {
  const headers = Object.entries({
    Authorization: `Bearer ${installation.key}`,
    Accept: "application/json, text/event-stream",
    "Content-Type": "application/json",
    ...changes,
  }).filter(([, value]) => value !== undefined);
  const outgoing = httpRequest(url, { method, headers: Object.fromEntries(headers) });
  outgoing.end(typeof body === "string" ? body : JSON.stringify(body));

  const response: IncomingMessage = (await once(outgoing, "response"))[0];
  const received = await text(response);
  const lastEvent = received.match(/\ndata: (.*)\n\n$/)?.[1];
  return {
    status: response.statusCode,
    headers: response.headers,
    text: received,
    json: <T = Reply>(): T => JSON.parse(lastEvent ?? received),
  };
}
