import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import type { TestContext } from "node:test";
import {
  Client as ClientV2,
  StreamableHTTPClientTransport as TransportV2,
} from "@modelcontextprotocol/client";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type {
  OAuthClientInformationMixed,
  OAuthTokens,
} from "@modelcontextprotocol/sdk/shared/auth.js";
import type { Page } from "playwright-core";
import type { Revision } from "../agent.js";
import { button, heading, ORIGIN } from "../dashboard/team.js";

const IDENTITY = { name: "cubby-acceptance", version: "1" };

async function serve(test: TestContext, listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  test.after(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/**
 * An app around an official client, for which it is the OAuth provider. As with hosted connectors,
 * its callback takes only GET and redirects to a further origin.
 */
export class App {
  registration?: OAuthClientInformationMixed;
  saved?: OAuthTokens;
  /** Where the client last wanted to send its user. */
  consentUrl?: URL;
  /** The query of each call of its callback. */
  readonly answers: URLSearchParams[] = [];
  redirectUrl = "";
  private home = "";
  private verifier = "";
  private readonly nonce = `${randomUUID()} &=`;

  private constructor(
    private readonly test: TestContext,
    readonly name: string,
    private readonly revision: Revision,
    readonly url: URL,
  ) {}

  static async open(test: TestContext, name: string, revision: Revision, path: string) {
    const app = new App(test, name, revision, new URL(path, ORIGIN));
    app.home = await serve(test, (_, response) =>
      response.setHeader("Content-Type", "text/html").end("<h1>Back in the app</h1>"),
    );
    app.redirectUrl = `${await serve(test, (request, response) => {
      if (request.method !== "GET") return response.writeHead(405).end();
      app.answers.push(new URL(request.url ?? "", app.redirectUrl).searchParams);
      return response.writeHead(302, { Location: app.home }).end();
    })}/callback`;
    return app;
  }

  /** Follows a link from the app's own page to the one that the refused client names. */
  async ask(page: Page): Promise<void> {
    await assert.rejects(this.connect(), /Unauthorized/i);
    assert(this.consentUrl);
    await page.goto(this.home);
    await page.evaluate((url) => location.assign(url), this.consentUrl.href);
    this.consentUrl = undefined;
  }

  /** Presses a button of the consent page, and returns what the callback got. */
  async answer(page: Page, choice: string): Promise<URLSearchParams> {
    await button(page, choice).click();
    await heading(page, "Back in the app");
    const [answer, ...more] = this.answers.splice(0);
    assert(answer && more.length === 0);
    assert.equal(answer.get("state"), this.nonce);
    assert.equal(answer.get("iss"), ORIGIN);
    return answer;
  }

  async finish(answer: URLSearchParams) {
    const options = { authProvider: this };
    await (this.revision === "2026-07-28"
      ? new TransportV2(this.url, options).finishAuth(answer)
      : new TransportV1(this.url, options).finishAuth(answer.get("code") ?? ""));
    return this.connect();
  }

  async connect(): Promise<ClientV1 | ClientV2> {
    const options = { authProvider: this };
    if (this.revision === "2026-07-28") {
      const client = new ClientV2(IDENTITY, { versionNegotiation: { mode: "auto" } });
      this.test.after(() => client.close());
      await client.connect(new TransportV2(this.url, options));
      assert.equal(client.getNegotiatedProtocolVersion(), this.revision);
      return client;
    }
    const client = new ClientV1(IDENTITY);
    this.test.after(() => client.close());
    await client.connect(new TransportV1(this.url, options));
    return client;
  }

  get clientMetadata() {
    return {
      client_name: this.name,
      redirect_uris: [this.redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      // One client is public, and the other has a secret.
      token_endpoint_auth_method: this.revision === "2026-07-28" ? "none" : "client_secret_basic",
    };
  }
  state() {
    return this.nonce;
  }
  clientInformation() {
    return this.registration;
  }
  saveClientInformation(registration: OAuthClientInformationMixed) {
    this.registration = registration;
  }
  tokens() {
    return this.saved;
  }
  saveTokens(tokens: OAuthTokens) {
    this.saved = tokens;
  }
  invalidateCredentials() {
    this.saved = undefined;
  }
  redirectToAuthorization(url: URL) {
    this.consentUrl = url;
  }
  codeVerifier() {
    return this.verifier;
  }
  saveCodeVerifier(verifier: string) {
    this.verifier = verifier;
  }
}
