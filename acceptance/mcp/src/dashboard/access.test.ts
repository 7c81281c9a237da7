import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { audit } from "./audit.js";
import {
  button,
  confirm,
  dialog,
  enter,
  heading,
  link,
  ORIGIN,
  ok,
  PASSWORD,
  shows,
  Team,
} from "./team.js";

async function linkIn(page: Page): Promise<string> {
  const url = await dialog(page).locator("pre").innerText();
  await button(dialog(page), "Close").click();
  return url;
}

test("the link that up prints makes the owner, who invites, limits and removes a member", async (t) => {
  const team = await Team.form(t);
  const first = process.env.TEST_FIRST_LINK ?? assert.fail("TEST_FIRST_LINK is not set");
  const name = team.nameOf("owner");
  const owner = await team.stranger();
  await owner.goto(first);
  await heading(owner, "Welcome to Cubby");
  await audit(owner, "join");
  await enter(owner, name, "short");
  await shows(owner, "A password has 8 to 200 characters");
  await enter(owner, name, PASSWORD);
  await heading(owner, "Runs");

  const guest = await team.stranger();
  await guest.goto(first);
  await heading(guest, "This link does not work");
  await audit(guest, "join-spent");

  await owner.getByLabel("Project").selectOption(team.project);
  await link(owner, "Setup").click();
  await link(owner, "Members").click();
  await button(owner, "Invite a member").click();
  await owner.getByLabel("Scope").selectOption("read");
  await button(owner, "Make the link").click();
  await guest.goto(await linkIn(owner));
  await shows(owner, "Joining with the scope read");
  await audit(owner, "setup-members");
  await heading(guest, `Join ${team.project}`);
  await enter(guest, team.nameOf("read"), PASSWORD);
  await heading(guest, "Runs");
  assert.equal(await button(guest, "Create sandbox").count(), 0);
  assert.deepEqual(await guest.getByLabel("Project").locator("option").allInnerTexts(), [
    team.project,
  ]);
  await guest.goto(`${ORIGIN}/p/default`);
  await heading(guest, "Not one of your projects");

  await owner.getByLabel(`Scope of ${team.nameOf("read")}`).selectOption("write");
  await owner.getByLabel("Project").selectOption("+");
  await dialog(owner).getByLabel("Name").fill(`Second-${team.project}`);
  await confirm(owner, "Create");
  await owner.waitForURL(`${ORIGIN}/p/second-${team.project}`);
  await link(guest, "Go to your runs").click();
  await guest.reload();
  await button(guest, "Create sandbox").waitFor();

  // An agent's link names no project, and the owner was last in another.
  const id = await team.start({ name: "found" });
  await owner.goto((await team.status(id)).dashboardUrl);
  await heading(owner, "found");

  await owner.goto(team.url("/setup/members"));
  await button(owner, `Remove ${team.nameOf("read")}`).click();
  await confirm(owner, "Remove");
  await heading(guest, "Sign in to Cubby");
});

test("signing in, out, with a new password, and too often", async (t) => {
  const team = await Team.form(t);
  const name = team.nameOf("write");
  const page = await team.member("write");
  await button(page, "Change password").click();
  await page.getByLabel("Present password").fill(PASSWORD);
  await page.getByLabel("New password").fill("another password");
  await confirm(page, "Change password");
  await button(page, "Sign out").click();
  await heading(page, "Sign in to Cubby");

  await page.goto(team.url("/inbox"));
  await enter(page, name, PASSWORD);
  await shows(page, "That name and password do not match.");
  await audit(page, "sign-in");
  await enter(page, ` ${name.toUpperCase()} `, "another password");
  await heading(page, "Inbox");

  const proof = await page.evaluate(() => localStorage.getItem("cubby.proof") ?? "");
  const [cookie] = await page.context().cookies();
  assert.deepEqual([cookie?.httpOnly, cookie?.sameSite], [true, "Strict"]);
  const both = { Cookie: `${cookie?.name}=${cookie?.value}`, "X-Cubby-Proof": proof };
  const change = async (headers: Record<string, string>) =>
    (await fetch(`${ORIGIN}/v1/workspaces`, { method: "POST", headers, body: "{}" })).status;
  assert.deepEqual(
    [
      await change(both),
      await change({ ...both, Origin: "http://127.0.0.1:1" }),
      await change({ Cookie: both.Cookie, Origin: ORIGIN }),
      await change({ "X-Cubby-Proof": proof, Origin: ORIGIN }),
      await change({ ...both, Origin: ORIGIN }),
    ],
    [403, 403, 401, 401, 200],
  );

  const other = await team.stranger();
  for (let guess = 0; guess < 10; guess++) {
    await fetch(`${ORIGIN}/v1/session`, {
      method: "POST",
      headers: { Origin: ORIGIN },
      body: JSON.stringify({ name, password: `guess ${guess}` }),
    });
  }
  await other.goto(ORIGIN);
  await enter(other, name, "another password");
  await shows(other, "too many wrong passwords");
  await other.goto(
    (await ok(team.api.POST("/v1/invitations", { body: { member: name } }))).url ?? "",
  );
  await other.getByLabel("Password").fill(PASSWORD);
  await button(other, "Set password").click();
  await heading(other, "Runs");
  await heading(page, "Sign in to Cubby");
});

test("a preview that is limited to members asks for a sign-in, and ends with it", async (t) => {
  const team = await Team.form(t);
  const id = await team.start({
    services: [
      { name: "web", port: 8000, web: true, cmd: "echo inside >a.txt; python3 -m http.server" },
    ],
  });
  const url = `${(await team.status(id)).webUrl}a.txt?x=1`;
  const visitor = await team.stranger();
  await visitor.goto(url);
  await shows(visitor, "inside");

  const admin = await team.member("admin");
  await admin.goto(team.url("/setup/project"));
  const saved = admin.waitForResponse(/v1\/project\?/);
  await admin.getByLabel("Limit previews to signed-in members").click();
  await saved;
  const fetched = () =>
    visitor.evaluate(async () => (await fetch("/a.txt", { cache: "no-store" })).status);
  assert.equal(await fetched(), 403);
  await visitor.reload();
  await heading(visitor, "Sign in to Cubby");
  await enter(visitor, team.nameOf("admin"), PASSWORD);
  await visitor.waitForURL(url);
  await shows(visitor, "inside");

  await ok(
    team.api.DELETE("/v1/members/{member}", { params: { path: { member: team.nameOf("admin") } } }),
  );
  assert.equal(await fetched(), 403);
});
