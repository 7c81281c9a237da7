import createClient from "openapi-fetch";
import type { components, paths } from "../../target/schema";
import { recall } from "./stored";

export type Schemas = components["schemas"];
export type Problem = Schemas["Problem"];
export type Sandbox = Schemas["Sandbox"];
export type Scope = Schemas["Project"]["scope"];
export type Api = ReturnType<typeof connect>;

/** Every failed call, in the server's own words where it gave any. */
export class Failure extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }

  static invalid(message: string, next: string): Failure {
    return new Failure({ code: "invalid", message, next });
  }
}

export function problemOf(error: unknown): Problem {
  if (error instanceof Failure) return error.problem;
  return { code: "internal", message: String(error), next: "Reload the page." };
}

export function hasCode(error: unknown, code: Problem["code"]): boolean {
  return error instanceof Failure && error.problem.code === code;
}

function unreachable(message: string): Failure {
  const next = "Check that it is running, and that you are online.";
  return new Failure({ code: "unavailable", message, next });
}

/** Fires on `window` when a call finds that the session has ended. */
export const SIGNED_OUT = "cubby.signed-out";

let skew = 0;

/** The server's time, since deadlines are by its clock. */
export function serverNow(): number {
  return Date.now() + skew;
}

/** Makes a client that throws a Failure for anything but success. */
export function connect(project?: string) {
  const client = createClient<paths>({
    querySerializer: (query) => queryText({ ...query, project }),
  });
  client.use({
    onRequest({ request }) {
      request.headers.set("X-Cubby-Proof", recall("proof") ?? "none");
    },
    async onResponse({ response }) {
      const difference = Date.parse(response.headers.get("Date") ?? "") - Date.now();
      skew = Math.abs(difference) > 5000 ? difference : 0;
      if (response.ok) return;
      if (response.status === 401 && project) dispatchEvent(new Event(SIGNED_OUT));
      const problem: Problem | undefined = await response.json().catch(() => undefined);
      throw problem?.code
        ? new Failure(problem)
        : unreachable(`The way to Cubby answered with the status ${response.status}.`);
    },
    onError: () => unreachable("Cubby does not answer."),
  });
  return client;
}

/** For the calls that belong to no project. */
export const anywhere = connect();

export async function result<T>(call: Promise<{ data?: T }>): Promise<T> {
  return (await call).data as T;
}

type Query = Record<string, unknown>;

function queryText(query: Query): string {
  return Object.entries(query)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`)
    .join("&");
}

/** For an image, a download or a socket, which can set no header. It works only with the cookie. */
export function signedUrl(path: string, query: Query = {}): string {
  return `${path}?${queryText({ ...query, proof: recall("proof") })}`;
}

export function openSocket(url: string): WebSocket {
  const socket = new WebSocket(location.origin.replace(/^http/, "ws") + url);
  socket.binaryType = "arraybuffer";
  return socket;
}
