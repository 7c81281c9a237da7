import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent } from "./agent.js";
import { bothOrigins, copyApp, eventually, openBrowser } from "./browser.js";

test("an unmodified Next.js app, through its preview in Chromium", async (t) => {
  const agent = await Agent.connect(t, "2025-11-25");
  const id = await agent.start({ size: 1, env: { NEXT_TELEMETRY_DISABLED: "1" } });
  await copyApp(agent, id, "next");
  await agent.run(id, "npm install --no-audit --no-fund");
  const web = { id, service: "web", port: 3000, web: true, cmd: "npm run dev" };
  const { webUrl } = await agent.call("sandbox_wire", web);
  const page = await openBrowser(t);

  for (const url of bothOrigins(webUrl)) {
    await t.test(`a server action succeeds, at ${url}`, async () => {
      await page.goto(url);
      // Once it has hydrated, the form is sent by Next's own script.
      await page.waitForFunction("Object.keys(document.forms[0]).some((key) => /react/.test(key))");
      await page.getByLabel("Name").fill("Ada");
      await page.getByText("Greet").click();
      await page.getByText("Hello, Ada: true").waitFor();
    });
  }

  await t.test("hot reload connects, and the added script upsets no hydration", async () => {
    await eventually(async () => {
      const { entries } = await agent.call("logs_search", { id, query: "page [HMR] connected" });
      assert(entries.length >= 2);
    });
    assert.deepEqual((await agent.call("logs_errors", { id, query: "page" })).entries, []);
  });
});
