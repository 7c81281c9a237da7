import { setTimeout as sleep } from "node:timers/promises";
import createClient, { type Client } from "openapi-fetch";
import type { components, operations, paths } from "./schema.js";

/** The API's records, generated from its OpenAPI document. */
export type Schemas = components["schemas"];

export type Query<Name extends keyof operations> = operations[Name]["parameters"]["query"];

export interface CubbyOptions {
  /** The server, such as https://cubby.example.com. Default: CUBBY_URL. */
  url?: string;
  /** Default: CUBBY_API_KEY. */
  apiKey?: string;
  /** How long to repeat a call that is safe to repeat, while the server is out of reach. Default: 15,000. */
  retryForMs?: number;
}

/** A failure that the caller can act on: `next` says how. */
export class CubbyError extends Error {
  override readonly name = "CubbyError";
  readonly code: Schemas["Problem"]["code"];
  readonly next: string;

  constructor(problem: Schemas["Problem"], options?: ErrorOptions) {
    super(problem.message, options);
    this.code = problem.code;
    this.next = problem.next;
  }
}

/** The server was out of reach, which waiting may mend. What it says itself is final. */
class OutOfReach extends CubbyError {}

export type Reply<T> = { data?: T; error?: unknown; response: Response };

/** Authenticated HTTP to one server. Every failure leaves as a CubbyError. */
export class Transport {
  readonly api: Client<paths>;
  readonly headers: { Authorization: string };
  readonly #url: string;
  readonly #retryForMs: number;

  constructor(options: CubbyOptions) {
    this.#url = checked("url", "CUBBY_URL", options.url, /^https?:\/\/[^\s@?#]+$/i);
    const key = checked("apiKey", "CUBBY_API_KEY", options.apiKey, /^[!-~]+$/);
    this.headers = { Authorization: `Bearer ${key}` };
    this.#retryForMs = options.retryForMs ?? 15_000;
    this.api = createClient({ baseUrl: this.#url.replace(/\/+$/, ""), headers: this.headers });
  }

  /** For a call that takes effect once, however often it is made. */
  async repeatable<T>(call: () => Promise<Reply<T>>): Promise<T> {
    const pause = this.pacer();
    for (;;) {
      try {
        return await this.once(call);
      } catch (error) {
        if (!(error instanceof OutOfReach)) throw error;
        await pause(error);
      }
    }
  }

  async once<T>(call: () => Promise<Reply<T>>): Promise<T> {
    const { data, error, response } = await call().catch((cause) => {
      throw cause instanceof SyntaxError ? this.#foreign(200) : this.broken(cause);
    });
    if (response.ok) return data as T;
    throw isProblem(error) ? new CubbyError(error) : this.#foreign(response.status);
  }

  /** Returns a function that waits for the next try, or throws its failure once time is up. */
  pacer(): (failure: CubbyError) => Promise<void> {
    let deadline: number | undefined;
    let pauseMs = 50;
    return async (failure) => {
      deadline ??= Date.now() + this.#retryForMs;
      if (Date.now() >= deadline) throw failure;
      pauseMs = Math.min(pauseMs * 2, 2000);
      // At random, so that the clients of a restarted server do not all come back at once.
      await sleep((pauseMs * (1 + Math.random())) / 2);
    };
  }

  broken(cause: unknown): CubbyError {
    const why = cause instanceof Error && cause.cause instanceof Error ? cause.cause : cause;
    return new OutOfReach(
      {
        code: "unavailable",
        message: `The connection to Cubby at ${this.#url} failed: ${why}.`,
        next: "Check the URL and that the server runs, and whether the call took effect.",
      },
      { cause },
    );
  }

  #foreign(status: number): CubbyError {
    return new (status >= 502 && status <= 504 ? OutOfReach : CubbyError)({
      code: "unavailable",
      message: `${this.#url} answered with HTTP ${status}, but not as Cubby does.`,
      next: "Check that the URL is Cubby's own, without /mcp or /v1, and any proxy in front of it.",
    });
  }
}

/** An id or name as part of a path. These three would address another route. */
export function segment(typed: string): string {
  const id = typed.trim();
  if (["", ".", ".."].includes(id)) {
    throw new CubbyError({ code: "invalid", message: `"${id}" is no id.`, next: "Pass the id." });
  }
  return id;
}

/** The value is left out of the error, since it may hold a secret. */
function checked(name: string, variable: string, given: string | undefined, form: RegExp): string {
  const value = (given ?? process.env[variable] ?? "").trim();
  if (!form.test(value)) {
    throw new CubbyError({
      code: "invalid",
      message: `${name} is ${value ? "malformed" : "missing"}.`,
      next: `Pass ${name}, or set ${variable}, as cubby up prints it.`,
    });
  }
  return value;
}

function isProblem(body: unknown): body is Schemas["Problem"] {
  return typeof body === "object" && body !== null && "code" in body && "next" in body;
}
