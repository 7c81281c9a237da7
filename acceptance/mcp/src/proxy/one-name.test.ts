import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import {
  discoverAuthorizationServerMetadata,
  discoverOAuthProtectedResourceMetadata,
  exchangeAuthorization,
  registerClient,
  startAuthorization,
} from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import type { Page } from "playwright-core";
import { eventually, launch } from "../browser.js";
import { audit } from "../dashboard/audit.js";
import { button, enter, heading, PASSWORD, shows } from "../dashboard/team.js";
import { installation, variable } from "../installation.js";
import type { Results } from "../results.js";
import { fetchThroughProxy as fetchFn, startProxy } from "./proxy.js";

const CALLBACK = "https://connector.test/callback";
const APP = `<body style="background:#0f0;height:100vh" onclick="style.background='#00f'; document.title='Clicked'">`;

/** What a connector does with Cubby's URL, while its person approves on `page`. */
async function authorize(page: Page): Promise<string> {
  const described = await discoverOAuthProtectedResourceMetadata(installation.url, {}, fetchFn);
  const issuer = described.authorization_servers?.[0] ?? assert.fail();
  const metadata = await discoverAuthorizationServerMetadata(issuer, { fetchFn });
  const clientMetadata = {
    client_name: "Connector",
    redirect_uris: [CALLBACK],
    token_endpoint_auth_method: "none",
  };
  const clientInformation = await registerClient(issuer, { metadata, clientMetadata, fetchFn });
  const common = { metadata, clientInformation, resource: new URL(described.resource) };
  const { authorizationUrl, codeVerifier } = await startAuthorization(issuer, {
    ...common,
    redirectUrl: CALLBACK,
  });

  await page.route(`${CALLBACK}?*`, (route) => route.fulfill({ body: "Connected" }));
  await page.goto(authorizationUrl.href);
  await heading(page, "Connect Connector?");
  await button(page, "Approve").click();
  await page.waitForURL(`${CALLBACK}?*`);

  const authorizationCode = new URL(page.url()).searchParams.get("code") ?? assert.fail(page.url());
  const tokens = await exchangeAuthorization(issuer, {
    ...common,
    authorizationCode,
    codeVerifier,
    redirectUri: CALLBACK,
    fetchFn,
  });
  return tokens.access_token;
}

/** Which of red, green and blue are lit in the middle of the screen. */
const showsColour = (page: Page, colour: string) =>
  eventually(async () => {
    const lit = await page.getByRole("application").evaluate((canvas: HTMLCanvasElement) => {
      const pixel = canvas
        .getContext("2d")
        ?.getImageData(canvas.width / 2, canvas.height / 2, 1, 1);
      return [..."rgb"].filter((_, at) => (pixel?.data[at] ?? 0) > 127).join("");
    });
    assert.equal(lit, colour);
  });

test("consent, an upload, a review of the app on the screen, and a download", async (t) => {
  const browser = await launch(t, installation.url.hostname);
  await startProxy(t);
  async function visitor(url: string): Promise<Page> {
    const page = await browser.newPage({ ignoreHTTPSErrors: true });
    page.setDefaultTimeout(60_000);
    await page.goto(url);
    return page;
  }
  const member = await visitor(variable("TEST_INVITATION"));
  await enter(member, "Ann", PASSWORD);
  await heading(member, "Runs");

  const headers = { Authorization: `Bearer ${await authorize(member)}` };
  const client = new Client({ name: "connector", version: "1" });
  await client.connect(
    new StreamableHTTPClientTransport(installation.url, {
      fetch: fetchFn,
      requestInit: { headers },
    }),
  );
  t.after(() => client.close());
  async function call<Name extends keyof Results>(name: Name, args: Record<string, unknown>) {
    const { content, isError } = CallToolResultSchema.parse(
      await client.callTool({ name, arguments: args }),
    );
    assert(content[0]?.type === "text" && !isError, JSON.stringify(content));
    return JSON.parse(content[0].text) as Results[Name];
  }
  const { id } = await call("sandbox_start", { goal: "A page", memoryMiB: 1024 });

  const uploader = await visitor((await call("sandbox_upload", { id, path: "index.html" })).url);
  await uploader
    .locator("input[type=file]")
    .setInputFiles({ name: "page.html", mimeType: "text/html", buffer: Buffer.from(APP) });
  await button(uploader, "Upload").click();
  await heading(uploader, "Your upload has arrived");

  await call("sandbox_exec", {
    id,
    cmd: "python3 -m http.server",
    background: true,
    readyPort: 8000,
  });
  const request = { id, what: "Click on it", open: "web", port: 8000, waitSec: 0 };
  const asked = await call("sandbox_review", request);
  assert.equal(asked.open, "box");
  assert.match(asked.notice ?? "", /^The app is shown .*preview\.domain.*whole screen/);
  const guest = await visitor(asked.shareUrl);
  await shows(guest, "preview.domain");
  await showsColour(guest, "g");
  await audit(guest, "review-one-name");
  await guest.getByRole("application").click();
  await showsColour(guest, "b");
  assert.equal((await call("sandbox_review", request)).reviewId, asked.reviewId);
  const tab = await client.callTool({ name: "sandbox_shot", arguments: { id, target: "tab" } });
  assert.match(JSON.stringify(tab), /Clicked/, "asking again reloads nothing");
  await button(guest, "Approve").click();
  assert.equal((await call("sandbox_review", { id, reviewId: asked.reviewId })).status, "approved");

  const { url } = await call("sandbox_get", { id, path: "index.html" });
  const download = uploader.waitForEvent("download");
  await uploader.evaluate((link) => location.assign(link), url);
  assert.equal(await text(await (await download).createReadStream()), APP);
});
