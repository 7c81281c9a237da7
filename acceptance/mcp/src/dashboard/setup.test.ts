import assert from "node:assert/strict";
import { test } from "node:test";
import { audit } from "./audit.js";
import {
  button,
  clipboard,
  confirm,
  dialog,
  heading,
  link,
  MARKUP,
  ORIGIN,
  ok,
  shows,
  showsMarkup,
  Team,
} from "./team.js";

test("Setup gives snippets that work, scoped keys, the host's health and the guides", async (t) => {
  const team = await Team.form(t);
  const page = await team.member("owner");
  await link(page, "Setup").click();
  await audit(page, "setup");
  await button(page, "Create a key").click();
  await dialog(page).getByLabel("Name").fill("editor");
  await dialog(page).getByLabel("Scope").selectOption("read");
  await confirm(page, "Create");
  await button(page, "Cursor").click();
  await button(page, "Copy the snippet for Cursor").click();
  assert.deepEqual(JSON.parse(await clipboard(page)).mcpServers.cubby, {
    command: "cubby",
    args: ["mcp", "--url", ORIGIN],
  });
  await button(page, "HTTP").click();
  await button(page, "Copy the snippet for HTTP").click();
  const headers = { Authorization: (await clipboard(page)).match(/Bearer \w+/)?.[0] ?? "" };
  const status = async (method: string) =>
    (await fetch(`${ORIGIN}/v1/workspaces`, { method, headers })).status;
  assert.deepEqual([await status("GET"), await status("POST")], [200, 403]);

  await link(page, "API keys").click();
  await shows(page, "editor");
  await audit(page, "setup-keys");
  await button(page.getByRole("row", { name: "editor" }), "Revoke").click();
  await confirm(page, "Revoke");
  assert.equal(await status("GET"), 401);

  await link(page, "Host health").click();
  await shows(page, "The host is ready.");
  await shows(page, "user namespaces");
  await audit(page, "setup-host");

  await link(page, "Connect").click();
  const guides = page.getByRole("region", { name: "Guides" }).getByRole("link");
  for (let at = (await guides.count()) - 1; at >= 0; at--) {
    await guides.nth(at).click();
    await page.locator(".guide h1").waitFor();
    if (at === 0) await audit(page, "guide");
    await page.goBack();
  }
});

test("turning a project off takes its name, and deletes what it says", async (t) => {
  const team = await Team.form(t);
  const page = await team.member("admin");
  const id = await team.start();
  await team.agent.run(id, "echo kept >a");
  const [artifact] = (
    await ok(
      team.api.POST("/v1/sandboxes/{id}/exports", {
        params: { path: { id } },
        body: { paths: ["a"] },
      }),
    )
  ).artifacts;
  await page.goto(team.url("/setup/project"));
  await audit(page, "setup-project");
  await button(page, "Turn off").click();
  await shows(dialog(page), /1 unfinished sandbox.*1 artifact/);
  await dialog(page).getByRole("textbox").fill("something else");
  assert(await button(dialog(page), "Turn off").isDisabled());
  await audit(page, "turn-off");
  await dialog(page).getByRole("textbox").fill(team.project);
  await confirm(page, "Turn off");

  assert.equal((await fetch(artifact?.url ?? "")).status, 404);
  assert.match((await team.agent.refusal("sandbox_start", { goal: "More" })).message, /turned off/);
  await link(page, "Runs").click();
  await shows(page, "No sandboxes yet");
  await link(page, "Turn it on in Setup.").click();
  await button(page, "Turn on").click();
  await button(page, "Turn off").waitFor();
  await team.start();
});

test("a member prompts the project's agent, and resets it", async (t) => {
  const team = await Team.form(t);
  const page = await team.member("write");
  await link(page, "Prompts").click();
  await shows(page, "No prompts");
  await button(page, "New prompt").click();
  await dialog(page).getByLabel("Prompt", { exact: true }).fill(MARKUP);
  await confirm(page, "Send");
  await showsMarkup(page.getByRole("figure", { name: "stdout" }));
  await shows(page, /succeeded/i);
  await audit(page, "prompts");
  await button(page, "Reset").click();
  await shows(dialog(page), /its snapshot/);
  await confirm(page, "Reset");
  assert.equal((await ok(team.api.GET("/v1/agent-sandbox"))).sandboxId, undefined);
});

test("snapshots, workspaces, images and environments", async (t) => {
  const team = await Team.form(t);
  const page = await team.member("owner");
  for (const title of ["Snapshots", "Workspaces", "Environments"]) {
    await link(page, title).click();
    await shows(page, `No ${title.toLowerCase()}`);
    await audit(page, `${title.toLowerCase()}-empty`);
  }
  await button(page, "Create environment").click();
  await page.getByLabel("Name", { exact: true }).fill("staging");
  await page.getByLabel("Name of variable 1").fill(" API ");
  await page.getByLabel("Value of variable 1").fill("a=b c");
  await page.getByLabel("Private endpoints").fill("localhost:9\r\n\r\n");
  await audit(page, "environment-form");
  await confirm(page, "Save");
  await shows(page, "host.cubby.internal:9");
  await audit(page, "environments");
  assert.deepEqual((await ok(team.api.GET("/v1/environments"))).environments[0]?.env, {
    API: "a=b c",
  });

  await link(page, "Workspaces").click();
  await button(page, "Create workspace").click();
  await dialog(page).getByLabel("Name").fill("notes");
  await confirm(page, "Create");
  await shows(page, "Retained");
  await audit(page, "workspaces");
  await button(page, "Delete notes").click();
  await confirm(page, "Delete");
  await shows(page, "No workspaces");

  await link(page, "Images").click();
  await button(page, "Pull image").click();
  await dialog(page).getByLabel("Image").fill("Not An Image!");
  await button(page, "Pull").click();
  await dialog(page).getByRole("alert").waitFor();
  await page.keyboard.press("Escape");
  await audit(page, "images");
  await button(page.getByRole("row", { name: "slim" }), "Start").click();
  await dialog(page).getByLabel("Name").fill("source");
  await confirm(page, "Create");
  await team.agent.run("source", "echo saved >a");
  await button(page, "More").click();
  await button(page, "Save a snapshot").click();
  await dialog(page).getByLabel("Name").fill("good");
  await confirm(page, "Save");

  await link(page, "Snapshots").click();
  await shows(page, "good");
  await audit(page, "snapshots");
  await button(page, "Start").click();
  await dialog(page).getByLabel("Name").fill("copy");
  await confirm(page, "Create");
  await heading(page, "copy");
  assert.equal((await team.agent.run("copy", "cat a")).stdout, "saved\n");
  await link(page, "Snapshots").click();
  await button(page, "Delete good").click();
  await confirm(page, "Delete");
  await shows(page, "No snapshots");
});
