import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Agent } from "./agent.js";
import { eventually, openBrowser } from "./browser.js";
import { installation } from "./installation.js";

test("the script in previewed pages", async (t) => {
  const agent = await Agent.connect(t, "2025-11-25");
  const id = await agent.start();
  const content = readFileSync("../apps/echo.mjs", "utf8");
  await agent.call("sandbox_files", { id, action: "write", path: "echo.mjs", content });
  const web = { id, service: "web", port: 3000, web: true, cmd: "node echo.mjs" };
  const { webUrl } = await agent.call("sandbox_wire", web);
  const page = await openBrowser(t);

  const show = (body: string, headers = {}, where = page) =>
    where.goto(
      `${webUrl}say?${new URLSearchParams({ "Content-Type": "text/html", ...headers, body })}`,
    );
  const scene = (js: string) => agent.call("sandbox_scene", { id, js });
  const errors = async (query: string) =>
    (await agent.call("logs_errors", { id, query, waitSec: 30 })).entries.map((e) => e.message);

  await t.test("a scene says so when no page is open", async () => {
    assert.match(
      (await agent.refusal("sandbox_scene", { id, js: "1" })).message,
      /No preview page/,
    );
  });

  await t.test(
    "a scene takes expressions and statements, awaits, and reports a throw",
    async () => {
      await show("<title>One</title><p>a</p>");
      await eventually(() => scene("1")); // On a busy machine it connects later than a scene waits.
      const values: [string, unknown][] = [
        ["{a: [1, null]}", { a: [1, null] }],
        ["new Promise((done) => setTimeout(done, 50, 'late'));", "late"],
        ["const n = 6; n * 7", 42],
        ["const t = await Promise.resolve(document.title); return t // the title", "One"],
        ["const o = {}; o.self = o; o", { self: "[circular]" }],
        ["document.querySelectorAll('p')", ["<p>a</p>"]],
        ["undefined", undefined],
      ];
      for (const [js, value] of values) {
        const result = await scene(js);
        assert.deepEqual([result.value, result.error], [value, undefined], js);
      }
      assert.match((await scene("nothing.here")).error ?? "", /^ReferenceError/);
      assert.match((await scene("((")).error ?? "", /^SyntaxError/);
      assert.match((await scene("'x'.repeat(1e6)")).error ?? "", /too large/);
    },
  );

  await t.test("a scene runs in the page opened last, and not in its frames", async () => {
    const second = await page.context().newPage();
    await show('<title>Two</title><iframe src="/say?Content-Type=text/html&body=x">', {}, second);
    await eventually(async () => assert.equal((await scene("document.title")).value, "Two"));
    await second.close();
    await eventually(async () => assert.equal((await scene("document.title")).value, "One"));
  });

  await t.test("rejections and failed requests are reported", async () => {
    await show(`<img src="/hang-up"><script>
      const { proxy, revoke } = Proxy.revocable({}, {});
      revoke();
      console.error("draft", proxy);
      Promise.reject(new Error("unkept"));
      fetch("/say?status=500", { method: "post" });
      const request = new XMLHttpRequest();
      request.open("GET", "/say?status=404");
      request.send();</script>`);
    // The word is in the page's URL, which each of its entries has.
    await eventually(async () =>
      assert.deepEqual((await errors("unkept")).sort(), [
        "Failed to load <img> /hang-up",
        "GET /say?status=404 failed: status 404",
        "POST /say?status=500 failed: status 500",
        "Uncaught (in promise) Error: unkept",
        "draft [unreadable]",
      ]),
    );
  });

  const policies = {
    none: "default-src 'none'; script-src 'nonce-n'",
    dynamic: "default-src 'self'; connect-src 'none'; script-src 'nonce-n' 'strict-dynamic'",
    typed: "script-src 'nonce-n'; require-trusted-types-for 'script'; trusted-types app",
  };
  for (const [name, policy] of Object.entries(policies)) {
    for (const [place, encoding] of [
      ["header", "gzip"],
      ["meta", "br"],
    ]) {
      await t.test(
        `it works under the policy ${name} in a ${place}, with ${encoding}`,
        async () => {
          const meta = `<meta http-equiv="Content-Security-Policy" content="${policy}">`;
          await show(
            `<!doctype html><html><head>${place === "meta" ? meta : ""}<title>${name}</title></head>
          <script>window.refused = false</script>
          <script nonce="n">throw new Error("${name}" + "${place}")</script>`,
            {
              "Content-Encoding": encoding,
              ...(place === "header" && { "Content-Security-Policy": policy }),
            },
          );
          assert.deepEqual(await errors(name + place), [`Uncaught Error: ${name}${place}`]);
          const seen = await scene("[document.title, 'refused' in window]");
          assert.deepEqual(seen.value, [name, false], seen.error);
          assert.equal((await scene("const n = 2; return n")).value, 2);
        },
      );
    }
  }

  await t.test("a page cannot call Cubby's API, even with a key", async () => {
    await show("<title>Forger</title>");
    const name = `forged-${id.slice(-6)}`;
    const url = new URL("/v1/sandboxes", installation.url);
    const headers = { Authorization: `Bearer ${installation.key}` };
    const call = JSON.stringify({ method: "POST", headers, body: JSON.stringify({ name }) });
    assert.match((await scene(`fetch("${url}", ${call})`)).error ?? "", /Failed to fetch/);
    const own = await scene(`(await (await fetch("/v1/sandboxes", ${call})).json()).url`);
    assert.equal(own.value, "/v1/sandboxes", "On its own origin, that path is the app's");
    assert.equal((await agent.refusal("sandbox_status", { id: name })).code, "not_found");
  });

  await t.test("the script can be turned off", async () => {
    await agent.call("sandbox_wire", { id, service: "web", inject: false });
    assert.equal(await (await show("<title>Bare</title>"))?.text(), "<title>Bare</title>");
  });
});
