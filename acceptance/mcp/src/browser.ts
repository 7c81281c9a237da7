import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { setTimeout } from "node:timers/promises";
import { type Browser, chromium, type Page } from "playwright-core";
import type { Agent } from "./agent.js";

/** The wildcard domain of the installation's previews. */
const DOMAIN = "preview.test";
const PATIENCE_MS = 120_000;

/** Real Chromium, which can resolve no name but `names` and those of previews under localhost. */
export async function launch(test: TestContext, names = `*.${DOMAIN}`): Promise<Browser> {
  const rules = `MAP ${names} 127.0.0.1, MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`;
  const browser = await chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: [`--host-resolver-rules=${rules}`, "--no-proxy-server"],
  });
  test.after(() => browser.close());
  return browser;
}

export async function openBrowser(test: TestContext): Promise<Page> {
  const context = await (await launch(test)).newContext();
  context.setDefaultTimeout(PATIENCE_MS);
  return context.newPage();
}

/** One preview under the wildcard domain and under localhost, which the proxy treats differently. */
export function bothOrigins(url: string): string[] {
  assert(url.includes(`.${DOMAIN}:`), url);
  return [url, url.replace(DOMAIN, "localhost")];
}

/** Copies one of the apps in `acceptance/apps` into a sandbox. */
export async function copyApp(agent: Agent, id: string, name: string): Promise<void> {
  const root = join("../apps", name);
  for (const path of readdirSync(root, { recursive: true, encoding: "utf8" })) {
    if (statSync(join(root, path)).isFile()) {
      const content = readFileSync(join(root, path), "utf8");
      await agent.call("sandbox_files", { id, action: "write", path, content });
    }
  }
}

/** Repeats a check until it passes. */
export async function eventually<T>(check: () => Promise<T>): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS / 4;
  for (;;) {
    try {
      return await check();
    } catch (failure) {
      if (Date.now() > deadline) throw failure;
      await setTimeout(100);
    }
  }
}
