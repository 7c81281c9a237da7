import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { audit } from "./audit.js";
import {
  button,
  confirm,
  dialog,
  find,
  heading,
  link,
  MARKUP,
  ORIGIN,
  ok,
  shows,
  showsMarkup,
  Team,
} from "./team.js";

const VERIFIER = "v".repeat(43);

async function refused(page: Page, action: string, why: string | RegExp): Promise<void> {
  await button(dialog(page), action).click();
  await shows(dialog(page).getByRole("alert"), why);
}

/** Registers an app, approves it as the page's member, and returns its access token. */
async function connectApp(page: Page, name: string): Promise<string> {
  const redirect_uri = `${ORIGIN}/callback`;
  const post = async (path: string, type: string, body: string) =>
    (
      await fetch(`${ORIGIN}/oauth/${path}`, {
        method: "POST",
        headers: { "Content-Type": type },
        body,
      })
    ).json();
  const app = {
    client_name: name,
    redirect_uris: [redirect_uri],
    token_endpoint_auth_method: "none",
  };
  const { client_id } = await post("register", "application/json", JSON.stringify(app));
  const common = { client_id, redirect_uri, resource: ORIGIN };
  const code_challenge = createHash("sha256").update(VERIFIER).digest("base64url");
  const asked = { ...common, response_type: "code", code_challenge, code_challenge_method: "S256" };
  await page.route(`${redirect_uri}?*`, (route) => route.fulfill({ body: "Done" }));
  await page.goto(`${ORIGIN}/oauth/authorize?${new URLSearchParams(asked)}`);
  await button(page, "Approve").click();
  await page.waitForURL(/callback\?/);
  const code = new URL(page.url()).searchParams.get("code") ?? "";
  const trade = { ...common, grant_type: "authorization_code", code, code_verifier: VERIFIER };
  return (
    await post("token", "application/x-www-form-urlencoded", String(new URLSearchParams(trade)))
  ).access_token;
}

test("an owner governs secrets, egress, credits and apps, and the audit log says so", async (t) => {
  const team = await Team.form(t);
  const page = await team.member("owner");
  const field = (label: string) => dialog(page).getByLabel(label, { exact: true });

  await t.test("secrets are imported, added, chosen and injected", async () => {
    await find(page, "secrets setup", "Setup: Secrets");
    await find(page, "dotenv", "Import .env");
    const choose = (buffer: Buffer) =>
      field("File").setInputFiles({ name: ".env", mimeType: "text/plain", buffer });
    await choose(Buffer.from("WORD=pässword", "latin1"));
    await refused(page, "Import", ".env is not UTF-8 text.");
    await choose(
      Buffer.from('\uFEFFFIRST=pässword 1\r\n# Note\r\nEMPTY=\r\nexport LATER="a b"\r\n'),
    );
    await button(dialog(page), "Import").click();
    await heading(page, "Imported 2 secrets");
    await confirm(page, "Close");

    await button(page, "Add secret").click();
    await field("Name").fill("first");
    await field("Value").fill("never-shown\n");
    await refused(page, "Save", "There is a secret named FIRST already.");
    await field("Name").fill("TOKEN");
    await field("Hosts").fill("api.example.test, *.example.test");
    await confirm(page, "Save");
    await shows(page, "Sent only to api.example.test, *.example.test");
    await audit(page, "setup-secrets");

    await link(page, "Environments").click();
    await button(page, "Create environment").click();
    await field("Name").fill("staging");
    await field("TOKEN").check();
    await confirm(page, "Save");
    await shows(page.getByRole("row", { name: "staging" }), "TOKEN");

    await link(page, "Images").click();
    await button(page.getByRole("row", { name: "slim" }), "Start").click();
    await field("Name").fill("worker");
    await field("FIRST").check();
    await confirm(page, "Create");
    await heading(page, "worker");
    await find(page, "inject", "Inject secrets");
    await field("LATER").check();
    await confirm(page, "Inject");
    await team.agent.run("worker", 'test "$FIRST|$LATER|$TOKEN" = "pässword 1|a b|"');
  });

  await t.test("a refusal shows on its step, with the rule", async () => {
    await find(page, "project egress", "Edit the project's egress rules");
    await field("Mode").selectOption("allowlist");
    await field("Allow").fill("*.example.test\nno/host");
    await refused(page, "Save", "no/host");
    await field("Allow").fill("*.example.test");
    await confirm(page, "Save");
    await button(page, "Edit rules").click();
    await field("Deny").fill("ads.example.test");
    await confirm(page, "Save");
    await shows(page.getByRole("region", { name: "Access" }), "ads.example.test");
    await team.agent.run("worker", "! curl -s ads.example.test");
    await shows(page.getByLabel("Hosts contacted"), "ads.example.test refused");
    await shows(page, /^ads\.example\.test: .*den/);
    await audit(page, "timeline-refused");
  });

  await t.test("a project without credits is parked until it gets some", async () => {
    await find(page, "balance", "Set limits");
    await field("Balance").fill("1,000");
    await refused(page, "Save", '"1,000" is no plain number.');
    await field("Balance").fill("0");
    await field("Most active sandboxes").fill("3");
    await confirm(page, "Save");
    await shows(page, "This project has no credits.");
    await shows(page.locator(".lifecycle"), "Parked");
    await button(page, "Add credits").click();
    await field("Credits").fill("6000");
    await confirm(page, "Add");
    await link(page.getByRole("navigation", { name: "Pages" }), "Runs").click();
    await shows(page.locator(".totals"), /6,000|5,99\d/);
    await shows(page.getByRole("table"), "Ready");
    assert.equal(
      (await ok(team.api.GET("/v1/credits"))).projects.find(
        ({ project }) => project === team.project,
      )?.maxActive,
      3,
    );
  });

  await t.test("a disconnected app is refused", async () => {
    const headers = { Authorization: `Bearer ${await connectApp(page, MARKUP)}` };
    const status = async () => (await fetch(`${ORIGIN}/v1/sandboxes`, { headers })).status;
    assert.equal(await status(), 200);
    await page.goto(team.url("/setup/apps"));
    await showsMarkup(page);
    await audit(page, "setup-apps");
    await button(page, "Disconnect").click();
    await confirm(page, "Disconnect");
    await shows(page, "No apps");
    assert.equal(await status(), 401);
  });

  await t.test("the audit log is filtered and exported", async () => {
    await find(page, "export csv", "Setup: Audit log");
    await showsMarkup(page);
    await audit(page, "setup-audit");
    await page.getByLabel("Kind").selectOption("secret");
    await page.getByText("grant.revoke").waitFor({ state: "detached" });
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      link(page, "CSV").click(),
    ]);
    const rows = readFileSync(await download.path(), "utf8")
      .trim()
      .split("\r\n")
      .slice(1);
    assert.deepEqual(
      rows.map((row) => row.split(",")[6]),
      ["TOKEN", "LATER", "FIRST"],
    );
  });
});
