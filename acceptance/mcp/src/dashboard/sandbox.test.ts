import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import jsQR from "jsqr";
import type { Locator, Page } from "playwright-core";
import { eventually } from "../browser.js";
import { audit } from "./audit.js";
import {
  button,
  clipboard,
  confirm,
  dialog,
  heading,
  link,
  MARKUP,
  shows,
  showsMarkup,
  Team,
} from "./team.js";

const step = (page: Page, text: string) =>
  page.locator(".timeline > li").filter({ hasText: text }).first();

async function downloaded(page: Page, control: Locator): Promise<Buffer> {
  const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return readFileSync(await download.path());
}

async function scan(code: Locator): Promise<string | undefined> {
  const size = 300;
  const pixels = await code.evaluate(async (svg, side) => {
    const image = new Image();
    image.src = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}`;
    await image.decode();
    const pen = Object.assign(new OffscreenCanvas(side, side).getContext("2d") ?? {}, {
      fillStyle: "#fff",
    }) as OffscreenCanvasRenderingContext2D;
    pen.fillRect(0, 0, side, side);
    pen.drawImage(image, 0, 0, side, side);
    return btoa(
      Array.from(pen.getImageData(0, 0, side, side).data, (byte) => String.fromCharCode(byte)).join(
        "",
      ),
    );
  }, size);
  return jsQR.default(new Uint8ClampedArray(Buffer.from(pixels, "base64")), size, size)?.data;
}

test("the timeline shows each step whole, and rewinds and forks from one", async (t) => {
  const team = await Team.form(t);
  const page = await team.member("write");
  const services = [
    {
      name: "web",
      port: 8000,
      web: true,
      cmd: `echo 'Error: ${MARKUP}'; python3 -u -m http.server`,
    },
  ];
  const id = await team.start({
    name: "story",
    goal: "Show a timeline",
    services,
    ttlSeconds: 3600,
  });
  await team.agent.run(id, "printf 'one\\ntwo\\n' >notes.txt", { note: "Write the first draft" });
  await page.goto(team.url(`/sandboxes/${id}`));
  await heading(page, "story");

  const cmd = `printf 'one\\n%s\\n' '${MARKUP}' >notes.txt; touch '${MARKUP}'; cat notes.txt; curl -s host.cubby.internal:9; read -r word; echo "got $word" >&2; exit 3`;
  const { execId } = await team.agent.call("sandbox_exec", {
    id,
    cmd,
    note: `Note ${MARKUP}`,
    keepStdinOpen: true,
    waitSec: 0,
  });
  const second = step(page, "Note <img");
  await showsMarkup(second.getByLabel("stdout"));
  await shows(second, "Running");
  await team.agent.call("sandbox_procs", { id, action: "write", bgId: execId, input: "more\n" });
  await shows(second.getByLabel("stderr"), "got more");
  await shows(second, "Exit 3");
  await shows(second.getByLabel("Hosts contacted"), "host.cubby.internal:9 refused");
  await showsMarkup(second.getByLabel("Changed paths"));
  assert.match(
    await second.getByLabel("Diff of notes.txt").innerText(),
    /^@@.*\n one\n-two\n\+<img/,
  );
  await showsMarkup(page);
  await page.getByRole("img", { name: /^CPU over the last [2-9]/ }).waitFor();
  await shows(page.getByRole("region", { name: "Resources" }), /\d+ MiB of \d+ [MG]iB/);
  await audit(page, "timeline");

  await button(page, "Link and QR code of web").click();
  assert.equal(
    await scan(page.getByRole("img", { name: "QR code" })),
    (await team.status(id)).webUrl,
  );
  await audit(page, "preview-link");
  await page.keyboard.press("Escape");
  await button(page, "Copy the id").click();
  assert.equal(await clipboard(page), id);

  await link(page, "Logs").click();
  await showsMarkup(page.getByRole("list", { name: "Log entries" }));
  await audit(page, "logs");
  await page.getByLabel("Search the logs").fill("nothing like this");
  await shows(page, "No entries");
  await audit(page, "logs-empty");

  await link(page, "Timeline").click();
  await button(step(page, "Write the first draft"), "Rewind to here").click();
  await shows(dialog(page), "All running processes.");
  await audit(page, "rewind");
  await confirm(page, "Rewind");
  assert.equal((await team.agent.run(id, "ls; cat notes.txt")).stdout, "notes.txt\none\ntwo\n");
  await button(second, "Fork from here").click();
  await dialog(page).getByLabel("Name").fill("branch");
  await confirm(page, "Fork");
  await heading(page, "branch");
  assert.equal((await team.agent.run("branch", "tail -1 notes.txt")).stdout, `${MARKUP}\n`);

  await team.agent.run("branch", String.raw`printf '1%%\r\033[1;32m100%%\033[0m\r\ndone'`);
  assert.equal(await step(page, "100%%").getByLabel("stdout").textContent(), "100%\ndone");
  await team.agent.run("branch", "seq 13000000; echo THE-END");
  const flood = step(page, "seq 13000000");
  await shows(flood, /The output is truncated: \d\d\d? MiB/);
  await shows(flood.getByLabel("stdout"), "THE-END");
  assert.equal(await step(page, "100%%").getByLabel("stdout").count(), 0);
  assert((await page.content()).length < 200_000);
  assert.match(
    (await downloaded(page, button(flood, "Download the log"))).toString(),
    /^1\n2\n[\s\S]*bytes were not kept[\s\S]*THE-END\n$/,
  );

  await team.agent.call("sandbox_exec", { id: "branch", cmd: "sleep 999", waitSec: 0 });
  await button(step(page, "sleep 999"), "Cancel").click();
  await confirm(page, "Cancel command");
  await shows(step(page, "sleep 999").locator("..").locator("li.failed").first(), "sleep 999");

  await button(page, "Terminate").click();
  await shows(dialog(page), "every file that it has changed");
  await confirm(page, "Terminate");
  await shows(page.locator(".lifecycle"), `Stopped by ${team.nameOf("write")}.`);
  await audit(page, "ended");
});

test("a terminal, files and artifacts", async (t) => {
  const team = await Team.form(t);
  const page = await team.member("write");
  const id = await team.start({ name: "desk" });
  await page.goto(team.url(`/sandboxes/${id}/artifacts`));
  await shows(page, "No artifacts");
  await audit(page, "artifacts-empty");
  await link(page, "Files").click();
  await shows(page, "This folder is empty");
  await audit(page, "files-empty");

  await link(page, "Terminal").click();
  await button(page, "Open a terminal").click();
  await shows(page.locator(".xterm"), "/workspace#");
  await page.keyboard.type("kept=$((6*7)); mkdir 'sub dir'; echo \"héllo $kept\"; ls --color\n");
  await shows(page.locator(".xterm"), "héllo 42");
  await audit(page, "terminal");

  await link(page, "Files").click();
  await link(page, "sub dir").click();
  await shows(page, "This folder is empty");
  const name = `${MARKUP} #1&.html`;
  const buffer = Buffer.from(`<script>document.title = "ran"</script>\r\n${MARKUP}`);
  const upload = (content: Buffer) =>
    page
      .locator("input[type=file]")
      .setInputFiles({ name, mimeType: "text/html", buffer: content });
  await upload(Buffer.from("old"));
  await showsMarkup(page);
  await upload(buffer);
  await confirm(page, "Replace");
  await audit(page, "files");
  assert.deepEqual(await downloaded(page, link(page, `Download ${name}`)), buffer);
  await button(page, name).click();
  await showsMarkup(dialog(page).getByLabel("Content"));
  await page.keyboard.press("Escape");

  await button(page, `Export ${name}`).click();
  await confirm(page, "Export");
  const row = page.getByRole("table", { name: "Artifacts" }).locator("tbody tr");
  await showsMarkup(row);
  assert.match(await row.innerText(), new RegExp(`text/html\\s+${buffer.length} B[\\s\\S]*in 7d`));
  await button(row, "Copy the SHA-256").click();
  assert.equal(await clipboard(page), createHash("sha256").update(buffer).digest("hex"));
  assert.deepEqual(await downloaded(page, link(row, "Download")), buffer);
  await audit(page, "artifacts");

  await link(page, "Terminal").click();
  await page.locator(".xterm").click();
  await page.keyboard.type("clear; echo still $((kept+1)); exit\n");
  await shows(page.locator(".xterm"), "still 43");
  await shows(page, "The shell has ended.");

  await button(page, "More").click();
  await button(page, "Freeze").click();
  await link(page, "Files").click();
  await button(page, "Wake it").click();
  await link(page, "sub dir").waitFor();
});

test("code runs in a browser sandbox, whose screen can be watched", async (t) => {
  const team = await Team.form(t);
  const page = await team.member("write");
  await button(page, "Create sandbox").click();
  await confirm(page, "Create");
  await link(page, "Executions").click();
  await shows(page, "No executions");
  await audit(page, "executions-empty");
  const id = page.url().match(/sbx_\w+/)?.[0] ?? "";
  const output = page.getByRole("region", { name: "Output" });

  await button(page, "Run code").click();
  await audit(page, "run-code");
  await confirm(page, "Run");
  await shows(output.getByLabel("stdout"), "Hello from Cubby");
  await shows(page.getByRole("table"), "Succeeded");
  const first = page.url();
  await link(page, "Timeline").click();
  await eventually(async () =>
    assert(
      await page
        .getByAltText("The screen after this step")
        .evaluate((image: HTMLImageElement) => image.naturalWidth > 0),
    ),
  );

  const reader = await team.member("read");
  await reader.goto(team.url(`/sandboxes/${id}/screen`));
  await reader.getByRole("img", { name: "The sandbox's screen" }).waitFor();
  assert.equal(
    await reader.getByRole("button", { name: /Take control|Terminate|Run code/ }).count(),
    0,
  );
  await link(page, "Screen").click();
  await page.getByRole("img", { name: "The sandbox's screen" }).waitFor();
  await audit(page, "screen");

  async function run(argv: string, timeout = "") {
    await button(page, "Run code").click();
    await button(page, "JSON argv").click();
    await page.getByLabel("Program and arguments").fill(argv);
    await page.getByLabel("Timeout in seconds").fill(timeout);
    await page.keyboard.press("Control+Enter");
  }
  await run("ls -la");
  await shows(dialog(page), "That is no JSON list of strings.");
  await page.keyboard.press("Escape");
  await run('["sh", "-c", "seq 50000; echo oh no >&2; exit 2"]', "30");
  await shows(output.getByLabel("stderr"), "oh no");
  await shows(output, "The output is truncated");
  await shows(page.getByRole("table"), "Failed");
  await audit(page, "executions");

  await run('["sh", "-c", "echo waiting; sleep 999"]');
  await shows(output, "waiting");
  await page.goto(first);
  await shows(output, "Hello from Cubby");
  await link(page, "Executions").click();
  await shows(output, "waiting");
  await button(output, "Cancel").click();
  await shows(dialog(page), "terminateOnAbort");
  await confirm(page, "Cancel execution");
  await shows(page.getByRole("table"), "Cancelled");
  await shows(page, "Finished");
});
