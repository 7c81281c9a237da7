import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { eventually } from "../browser.js";
import { audit } from "./audit.js";
import {
  button,
  confirm,
  dialog,
  find,
  heading,
  link,
  MARKUP,
  shows,
  showsMarkup,
  Team,
} from "./team.js";

const rows = (page: Page) => page.getByRole("table", { name: "Runs" }).locator("tbody tr");
const hasRows = (page: Page, count: number) =>
  eventually(async () => assert.equal(await rows(page).count(), count));

const hide = (page: Page) =>
  page.evaluate(() => {
    Object.defineProperty(document, "visibilityState", { value: "hidden", configurable: true });
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
  });

test("Runs refreshes within 3 s of the page's clock while visible, and never while hidden", async (t) => {
  const team = await Team.form(t);
  const page = await team.member("read");
  await page.clock.install();
  await page.reload();
  await shows(page, "No sandboxes yet");
  await page.clock.pauseAt(Date.now() + 60_000);
  /** What the page has fetched is shown by a timer too. */
  const comesToShow = (state: RegExp, stepMs: number) =>
    eventually(async () => {
      await page.clock.runFor(stepMs);
      assert.match((await rows(page).allInnerTexts()).join(), state);
    });

  // The clock stops again just after a refresh, so the next has its whole wait before it.
  const id = await team.start();
  await comesToShow(/Ready/, 250);
  await team.agent.call("sandbox_stop", { id });
  await page.clock.runFor(3000);
  await comesToShow(/Stopped by/, 0);

  await hide(page);
  const asked: string[] = [];
  await page.exposeFunction("asked", (url: string) => asked.push(url));
  await page.evaluate("fetch = (request) => asked(request.url)");
  await page.clock.runFor(60_000);
  await page.evaluate("fetch({ url: 'the end' })");
  assert.deepEqual(asked, ["the end"]);
});

test("Runs lists, filters and refreshes, and looking renews nothing", async (t) => {
  const team = await Team.form(t);
  const page = await team.member("write");
  await shows(page, "No sandboxes yet");
  await audit(page, "runs-empty");

  const id = await team.agent.start({
    name: MARKUP,
    goal: `Goal ${MARKUP}`,
    image: "slim",
    idleTimeoutMin: 30,
  });
  await team.agent.run(id, "echo 12345 >a");
  await team.agent.look("sandbox_get", { id, path: "a" });
  const stopped = await team.start({
    name: "flaky-test",
    goal: "Find out why the checkout test fails",
  });
  await team.agent.call("sandbox_stop", { id: stopped });
  await hasRows(page, 2);
  await shows(rows(page).first(), "Stopped by coding-agent.");
  await shows(rows(page).last(), "6 B");
  assert.match(
    await rows(page).last().innerText(),
    /Ready\s+coding-agent\s+working\s+\d+m?s\s+1\s+6 B/,
  );
  await showsMarkup(page);
  await eventually(async () =>
    assert.match(
      await page.locator(".totals").innerText(),
      /Sandboxes today\s+2[\s\S]*Exported today\s+6 B/,
    ),
  );
  await audit(page, "runs");

  for (const [typed, found] of [
    [id.slice(2, 14).toUpperCase(), MARKUP],
    ["stopped BY", "flaky-test"],
    ["ready", MARKUP],
  ] as const) {
    await page.getByLabel("Filter").fill(typed);
    await eventually(async () =>
      assert.deepEqual(await rows(page).locator("a bdi").allInnerTexts(), [found]),
    );
  }
  await page.getByLabel("Filter").fill("%");
  await button(page, "Clear the filter").click();
  await page.getByLabel("State").selectOption("terminated");
  await page.keyboard.press("Tab");
  await page.keyboard.press("/");
  await page.keyboard.type("flaky");
  assert.equal(page.url(), team.url("/?state=terminated&q=flaky"));
  await page.reload();
  await hasRows(page, 1);

  await page.route("**/v1/sandboxes?*", (route) => route.abort());
  await shows(page.getByRole("alert"), "Cubby does not answer.");
  assert.equal(await rows(page).count(), 1);
  await audit(page, "runs-failed");

  // While it is hidden, only the button can refresh.
  await hide(page);
  await page.unrouteAll();
  await button(page, "Retry").click();
  await page.getByRole("alert").waitFor({ state: "detached" });

  const before = (await team.status(id)).idleExpiresAt;
  await page.goto(team.url(`/sandboxes/${id}`));
  await shows(page, "Idle timeout");
  for (const [tab, text] of Object.entries({
    Files: "Changed",
    Artifacts: "SHA-256",
    Logs: "No entries",
    Screen: "has no screen",
    Terminal: "A shell",
    Executions: "No executions",
  })) {
    await link(page, tab).click();
    await shows(page, text);
  }
  assert.equal((await team.status(id)).idleExpiresAt, before);
});

test("Create sandbox opens its page, and the palette finds pages, actions and sandboxes", async (t) => {
  const team = await Team.form(t);
  const page = await team.member("write");
  await page.keyboard.press("c");
  assert.equal(await page.getByLabel("Profile").inputValue(), "browser");
  await page.getByLabel("Profile").selectOption("standard");
  await page.getByLabel("Name").fill("by-hand");
  await page.getByLabel("Lifetime in minutes").fill("soon");
  await button(dialog(page), "Create").click();
  await shows(dialog(page), '"soon" is no number above 0.');
  await audit(page, "create");
  await page.getByLabel("Lifetime in minutes").fill(" 90 ");
  await page.getByLabel("Idle timeout in minutes").fill("7,5");
  await confirm(page, "Create");
  await heading(page, "by-hand");
  await shows(page.locator(".lifecycle"), /1h (29|30)m/);
  const { idleExpiresAt = "", lastUsedAt } = await team.status("by-hand");
  assert.equal(Date.parse(idleExpiresAt) - Date.parse(lastUsedAt), 450_000);

  await page.keyboard.press("Meta+k");
  await page.getByRole("option", { name: "by-hand" }).waitFor();
  await audit(page, "palette");
  await page.keyboard.press("Escape");
  await find(page, "doctor", "Setup: Host health");
  await heading(page, "Host health");
  await find(page, "dark", "Dark theme");
  await page.reload();
  await heading(page, "Host health");
  assert.equal(await page.locator("html").getAttribute("data-theme"), "dark");
  await find(page, "BY-HA", "by-hand");
  await heading(page, "by-hand");
  await find(page, "termina stop", "Terminate");
  await confirm(page, "Terminate");
  await shows(page, "Finished");
});

test("of 10,000 runs the page holds a few hundred, and the filter finds any", async (t) => {
  const team = await Team.form(t, "crowd");
  const page = await team.member("read");
  await hasRows(page, 100);
  assert.match(await rows(page).first().innerText(), /run-10000/);
  for (const last of [9801, 9701, 9601, 9501, 9401]) {
    await button(page, "Show more").click();
    await shows(rows(page).last(), `run-${last}`);
  }
  assert.equal(await rows(page).count(), 500);
  await button(page, "Back to the newest").click();
  await hasRows(page, 100);
  await page.getByLabel("Filter").fill("sbx_00000000000000000017");
  await hasRows(page, 1);
  await shows(rows(page), "run-17");
});
