import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";
import { audit } from "../dashboard/audit.js";
import {
  button,
  confirm,
  enter,
  heading,
  MARKUP,
  ORIGIN,
  ok,
  ownerApi,
  PASSWORD,
  shows,
  showsMarkup,
  Team,
} from "../dashboard/team.js";
import { request, send } from "../http.js";
import { adapter } from "../stdio.js";
import { App } from "./app.js";
import { Cli } from "./cli.js";

const LIST = { name: "sandbox_list", arguments: {} };

function call(url: URL, token: string | undefined, method = "POST") {
  const body = method === "POST" ? request("tools/list") : "";
  return send(body, { Authorization: token && `Bearer ${token}` }, method, url);
}

async function assertChallenged(url: URL, token?: string): Promise<void> {
  for (const method of ["GET", "POST"]) {
    const { status, headers } = await call(url, token, method);
    assert.equal(status, 401);
    const challenge = headers["www-authenticate"] ?? "";
    assert.equal(challenge.includes('error="invalid_token"'), token !== undefined);
    const metadata = await fetch(challenge.match(/resource_metadata="(.+?)"/)?.[1] ?? "");
    assert.equal((await metadata.json()).resource, url.href);
  }
}

// One member, one browser and one restart serve all the parts, since each takes seconds.
test("apps sign in with OAuth", async (t) => {
  const team = await Team.form(t);
  const name = team.nameOf("write");
  const other = `a-${team.project}`;
  const { secret } = await ok(
    ownerApi.POST("/v1/keys", { body: { name: "inviter", scope: "admin", project: other } }),
  );
  const invitation = await ok(
    ownerApi.POST("/v1/invitations", {
      body: { scope: "read" },
      headers: { Authorization: `Bearer ${secret}` },
    }),
  );
  for (const link of [invitation.url ?? "", await team.invitation("write")]) {
    const body = { token: new URL(link).hash.slice(1), name, password: PASSWORD };
    const joined = await send(body, { Origin: ORIGIN }, "POST", new URL("/v1/join", ORIGIN));
    assert.equal(joined.status, 200, joined.text);
  }
  const page = await team.stranger();
  const choose = async (scope: string) => {
    await page.getByLabel("Project").selectOption(team.project);
    await page.getByLabel("Scope").selectOption(scope);
  };
  const coding = await App.open(t, "Coding", "2025-11-25", "/mcp");
  const shell = await App.open(t, "Chat", "2026-07-28", "/mcp/shell");
  const jobs = await App.open(t, MARKUP, "2026-07-28", "/mcp/jobs");

  await t.test("a member signs in, picks a project and approves with one click", async () => {
    await coding.ask(page);
    await enter(page, name, PASSWORD);
    await heading(page, "Connect Coding?");
    await page.getByLabel("Project").selectOption(other);
    assert.equal(await page.getByLabel("Scope").locator("option").count(), 1);
    await choose("write");
    await audit(page, "consent");
    const client = await coding.finish(await coding.answer(page, "Approve"));

    const started = await client.callTool({
      name: "sandbox_start",
      arguments: { goal: "Made with a token", image: "slim", size: 0.5 },
    });
    const { id } = started.structuredContent as { id: string };
    assert.equal((await team.status(id)).goal, "Made with a token");
  });

  await t.test("a denial tells the app, and the scope read lets it only look", async () => {
    await shell.ask(page);
    assert.equal((await shell.answer(page, "Deny")).get("error"), "access_denied");

    await shell.ask(page);
    await choose("read");
    const client = await shell.finish(await shell.answer(page, "Approve"));
    assert.equal(shell.saved?.scope, "read");
    assert(!(await client.callTool(LIST)).isError);
    const { tools } = await client.listTools();
    assert(!tools.some((tool) => tool.name === "bash"));
  });

  await t.test("each toolset challenges, and takes only its own tokens", async () => {
    await jobs.ask(page);
    await showsMarkup(page);
    await choose("write");
    await jobs.finish(await jobs.answer(page, "Approve"));
    for (const app of [coding, shell, jobs]) {
      await assertChallenged(app.url);
      await assertChallenged(app.url, (app === jobs ? shell : jobs).saved?.access_token);
      assert.equal((await call(app.url, app.saved?.access_token)).status, 200);
    }
    const rest = await call(new URL("/v1/project", ORIGIN), coding.saved?.access_token, "GET");
    assert.equal(rest.status, 401);
  });

  await t.test("after a long idle and a restart, parallel calls refresh and go on", async () => {
    const clients = await Promise.all([coding.connect(), shell.connect()]);
    const before = [coding, shell].map((app) => ({ app, ...app.saved }));
    assert((await fetch(process.env.TEST_IDLE_URL ?? "")).ok);
    for (const { app, access_token } of before) await assertChallenged(app.url, access_token);

    const results = await Promise.all(
      clients.flatMap((client) => [1, 2, 3].map(() => client.callTool(LIST))),
    );
    assert(results.every(({ isError }) => !isError));
    for (const { app, refresh_token } of before) {
      assert.equal(app.consentUrl, undefined);
      assert.notEqual(app.saved?.refresh_token, refresh_token);
    }
  });

  await t.test("disconnecting in the dashboard ends that app's access", async () => {
    await page.goto(team.url("/setup/apps"));
    await button(page.getByRole("row", { name: /Coding/ }), "Disconnect").click();
    await confirm(page, "Disconnect");
    await assertChallenged(coding.url, coding.saved?.access_token);
    await assert.rejects(coding.connect(), /Unauthorized/i);
    assert(coding.consentUrl);
    assert.equal((await call(shell.url, shell.saved?.access_token)).status, 200);
  });

  await t.test(
    "a wrong verifier, redirect, audience or scope and a replay are refused",
    async () => {
      const app = await App.open(t, "Careless", "2026-07-28", "/mcp");
      await app.ask(page);
      await choose("read");
      const asked = page.url();
      const code = (await app.answer(page, "Approve")).get("code") ?? "";
      const redeem = async (changes: Record<string, string>) => {
        const response = await fetch(`${ORIGIN}/oauth/token`, {
          method: "POST",
          body: new URLSearchParams({
            grant_type: "authorization_code",
            client_id: app.registration?.client_id ?? "",
            code,
            code_verifier: app.codeVerifier(),
            ...changes,
          }),
        });
        const body = await response.json();
        assert.equal(response.status, body.error ? 400 : 200);
        assert.equal(response.headers.get("Cache-Control"), "no-store");
        return body;
      };
      assert.equal((await redeem({ code_verifier: "x".repeat(43) })).error, "invalid_grant");
      assert.equal((await redeem({ redirect_uri: `${app.redirectUrl}/x` })).error, "invalid_grant");
      assert.equal((await redeem({ resource: jobs.url.href })).error, "invalid_target");
      const { access_token, refresh_token } = await redeem({});
      const wider = await redeem({ grant_type: "refresh_token", refresh_token, scope: "write" });
      assert.equal(wider.error, "invalid_scope");
      assert.equal((await call(app.url, access_token)).status, 200);
      assert.equal((await redeem({})).error, "invalid_grant");
      await assertChallenged(app.url, access_token);

      const visit = (parameter: string, value: string) => {
        const url = new URL(asked);
        url.searchParams.set(parameter, value);
        return page.goto(url.href);
      };
      await visit("redirect_uri", `${app.redirectUrl}/x`);
      await shows(page, "an address that the app has not registered");
      assert.equal(await button(page, "Approve").count(), 0);
      await visit("scope", "everything");
      await shows(page, "There is no scope everything");
      assert.equal((await app.answer(page, "Return to 127.0.0.1")).get("error"), "invalid_scope");
    },
  );

  await t.test("the CLI signs in, refreshes, signs in again by pasting and signs out", async () => {
    const cli = new Cli(t);
    const status = async (token: string) =>
      (await call(new URL("/v1/project", ORIGIN), token, "GET")).status;
    const first = await cli.login();
    await page.goto(first.url);
    await choose("write");
    await button(page, "Approve").click();
    await shows(page, "go back to your terminal");
    assert.match((await first.done).stdout, new RegExp(`project ${team.project}, scope write`));
    assert.equal(statSync(cli.file).mode & 0o777, 0o600);

    const old = cli.stored;
    cli.age();
    assert.match((await cli.run("grant", "ls")).stdout, /write +\/ .* cubby CLI/);
    assert.notEqual(cli.stored.refreshToken, old.refreshToken);
    assert.equal(await status(old.accessToken), 200);

    const second = await cli.login();
    // As for a browser on another computer, which cannot reach the callback.
    await page.route(/\/callback\?/, (route) => {
      second.done.child.stdin?.write(`something else\n${route.request().url()}\n`);
      return route.abort();
    });
    await page.goto(second.url);
    await button(page, "Approve").click();
    assert.match((await second.done).stderr, /not the address of this sign-in/);
    assert.equal(await status(old.accessToken), 401);

    const { accessToken } = cli.stored;
    assert.equal(await status(accessToken), 200);
    await cli.run("logout");
    assert.equal(await status(accessToken), 401);
    assert.equal(cli.stored, undefined);
  });

  await t.test(
    "the stdio adapter has the agent ask for a sign-in, and then lists the tools",
    async (t) => {
      const agent = await adapter(t, "2026-07-28", ORIGIN, {});
      assert.deepEqual(await agent.tools(), ["cubby_connect"]);
      const { next } = await agent.refusal("cubby_connect");
      await page.unrouteAll();
      await page.goto(next.match(/http\S+/)[0]);
      await choose("write");
      await button(page, "Approve").click();

      await agent.changed;
      assert((await agent.tools()).includes("sandbox_sync"));
      assert.equal((await agent.call("sandbox_list")).sandboxes[0].goal, "Made with a token");
    },
  );
});
