import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent } from "./agent.js";
import { bothOrigins, copyApp, eventually, openBrowser } from "./browser.js";

test("an unmodified Vite app, through its preview in Chromium", async (t) => {
  const agent = await Agent.connect(t, "2026-07-28");
  // The service is declared before its code is there.
  const web = { name: "web", port: 5173, web: true, cmd: "npm run dev" };
  const sandbox = await agent.call("sandbox_start", { goal: "Vite", services: [web] });
  const id = agent.adopt(sandbox);
  await copyApp(agent, id, "vite");
  await agent.run(id, "npm install --no-audit --no-fund");
  await agent.call("sandbox_wire", { id, service: "web" });
  const page = await openBrowser(t);

  for (const [edition, url] of bothOrigins(sandbox.webUrl).entries()) {
    await t.test(`an edit appears with no reload, at ${url}`, async () => {
      const network = await page.context().newCDPSession(page);
      await network.send("Network.enable");
      const agreed = new Promise<void>((resolve) =>
        network.on("Network.webSocketHandshakeResponseReceived", ({ response }) => {
          if (Object.values(response.headers).includes("vite-hmr")) resolve();
        }),
      );
      await page.goto(url);
      await page.getByText("Cups: 0").click();
      await agreed;

      const change = { old: `Edition ${edition}`, new: `Edition ${edition + 1}` };
      await agent.call("sandbox_files", { id, action: "edit", path: "src/App.jsx", ...change });
      await page.getByText(change.new).waitFor();
      assert.equal(await page.getByText("Cups: 1").count(), 1, "The component kept its state");
    });
  }

  await t.test("a scene reads the page's title", async () => {
    const scene = await agent.call("sandbox_scene", { id, js: "document.title" });
    assert.deepEqual(scene, { value: "Café ☕", url: page.url() });
  });

  await t.test("an error in the dev server's code names its source", async () => {
    await page.getByText("Pay").click();
    const [error] = (await agent.call("logs_errors", { id, query: "change", waitSec: 30 })).entries;
    assert.equal(error?.location, "src/till.js:4");
    assert.match(error.stack ?? "", /src\/App\.jsx:12:/);
  });

  await t.test("a syntax error comes with its cause and its line", async () => {
    const edit = { id, action: "edit", path: "src/App.jsx" };
    await agent.call("sandbox_files", { ...edit, old: "<main>", new: "<main <" });
    const query = "service transform expected";
    const [error] = (await agent.call("logs_errors", { id, query, waitSec: 30 })).entries;
    assert.match(error?.location ?? "", /src\/App\.jsx:7$/, JSON.stringify(error));
    await agent.call("sandbox_files", { ...edit, old: "<main <", new: "<main>" });
  });

  await t.test("errors in minified code are grouped, with the original file and line", async () => {
    await agent.run(
      id,
      "npx vite build --sourcemap && test $(cat dist/assets/*.js | wc -l) -lt 50",
    );
    const built = { id, service: "built", port: 4173, web: true, cmd: "npx vite preview" };
    const { services } = await agent.call("sandbox_wire", built);
    await page.goto(services[1]?.url ?? assert.fail());
    for (const cups of [0, 1, 2]) {
      await page.getByText(`Cups: ${cups}`).click();
      await page.getByText("Pay").click();
    }

    await eventually(async () => {
      const { entries } = await agent.call("logs_errors", { id, query: "built change" });
      assert.deepEqual(
        entries.map(({ message, location, count }) => [message, location, count]),
        [["Uncaught RangeError: No change for 9", "src/till.js:4", 3]],
      );
    });
    const [line] = (await agent.call("logs_search", { id, query: "charging" })).entries;
    assert.deepEqual([line?.source, line?.message], ["page", 'Charging 9 for {"cups":3}']);
  });
});
