import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { EventEmitter, on, once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { TestContext } from "node:test";
import { DIALECTS, type Dialect, type Json, type Reply } from "./dialects.js";

const PATIENCE_MS = 90_000;

/** One request of a CLI, which waits until the test answers it. */
export class Question {
  /** What has been added since the model last spoke. */
  readonly news: string;
  readonly history: string;
  /** The URL, headers and body, for what they say of the model and the key. */
  readonly whole: string;

  constructor(
    private readonly model: Model,
    private readonly dialect: Dialect,
    request: IncomingMessage,
    private readonly body: Json,
    private readonly response: ServerResponse,
  ) {
    const messages = dialect.messages(body);
    this.news = JSON.stringify(messages.slice(messages.findLastIndex(dialect.isModels) + 1));
    this.history = JSON.stringify(messages);
    this.whole = JSON.stringify([request.url, request.headers, body]);
  }

  tool(name: string): Json {
    return this.dialect.tools(this.body).find((tool) => tool.name?.endsWith(name));
  }

  /** Returns the request that brings the tool's result. */
  call(name: string, args: object): Promise<Question> {
    this.send({ tool: this.tool(name) ?? assert.fail(`The CLI offers no ${name}.`), args });
    return this.model.next();
  }

  say(text: string): void {
    this.send({ text });
  }

  /** The model then refuses all, since a CLI tries again in other ways. */
  refuse(message: string): void {
    this.model.refusal = message;
    const error = { type: "invalid_request_error", code: 400, status: "INVALID_ARGUMENT", message };
    this.response
      .writeHead(400, { "Content-Type": "application/json" })
      .end(JSON.stringify({ type: "error", error }));
  }

  private send(reply: Reply): void {
    this.response.writeHead(200, { "Content-Type": "text/event-stream" });
    for (const event of this.dialect.events(reply, `id_${randomUUID()}`)) {
      this.response.write(
        `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
      );
    }
    this.response.end();
  }
}

/** A model server on loopback. As the CLIs' proxy, it also refuses all that they would send elsewhere. */
export class Model {
  /** How many questions the test has yet to take. */
  waiting = 0;
  refusal = "";
  url = "";
  private readonly arrivals = new EventEmitter();
  private readonly questions = on(this.arrivals, "question");
  private readonly server = createServer((request, response) =>
    this.serve(request, response).catch(() => response.destroy()),
  );

  static async start(t: TestContext): Promise<Model> {
    const model = new Model();
    await once(model.server.listen(0, "127.0.0.1"), "listening");
    model.url = `http://127.0.0.1:${(model.server.address() as AddressInfo).port}`;
    t.after(() => model.server.close().closeAllConnections());
    return model;
  }

  async next(): Promise<Question> {
    const alarm = setTimeout(
      () => this.arrivals.emit("error", new Error("The CLI asked nothing.")),
      PATIENCE_MS,
    );
    const { value } = await this.questions.next().finally(() => clearTimeout(alarm));
    this.waiting--;
    return value[0];
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const dialect = DIALECTS.find(({ path }) => path.test(request.url ?? ""));
    if (!dialect || request.method !== "POST") {
      response.writeHead(404).end();
      return;
    }
    const body = await json(request);
    const question = new Question(this, dialect, request, body, response);
    if (this.refusal) {
      question.refuse(this.refusal);
    } else if (dialect.tools(body).length === 0) {
      question.say("A title"); // The CLI's own errand, and no part of a turn.
    } else {
      this.waiting++;
      this.arrivals.emit("question", question);
    }
  }
}
