import assert from "node:assert/strict";
import { createCipheriv } from "node:crypto";
import type { TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { Schemas } from "cubby-client";
import { Sandbox, type SandboxOpts } from "e2b";
import { variable } from "../installation.js";

/** The running Cubby. Without the first two, the SDKs would call E2B's own service. */
export const cubby = {
  url: variable("E2B_API_URL"),
  sandboxUrl: variable("E2B_SANDBOX_URL"),
  /** For a project that only this test file uses. */
  key: variable("E2B_API_KEY"),
  /** Another project's. */
  foreignKey: variable("TEST_KEY"),
};

/** A sandbox that is killed when the test ends. */
export async function start(t: TestContext, opts: SandboxOpts = {}): Promise<Sandbox> {
  const sandbox = await Sandbox.create(opts);
  t.after(() => sandbox.kill());
  return sandbox;
}

/** A sandbox that has been killed. */
export async function killed(): Promise<Sandbox> {
  const sandbox = await Sandbox.create();
  await sandbox.kill();
  return sandbox;
}

/** Expects a failure of exactly that class, since most of the SDK's extend another. */
export async function fails(
  call: Promise<unknown>,
  kind: new (...args: never[]) => Error,
  message = /./,
): Promise<void> {
  await assert.rejects(call, (error: Error) => {
    assert.equal(error.constructor, kind, `${error.name}: ${error.message}`);
    assert.match(error.message, message);
    return true;
  });
}

/** The standard output of a command that succeeds. */
export async function output(sandbox: Pick<Sandbox, "commands">, command: string): Promise<string> {
  return (await sandbox.commands.run(command)).stdout;
}

/** Repeats a check until it passes. */
export async function eventually<T>(check: () => T | Promise<T>, seconds = 30): Promise<T> {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(50);
    }
  }
}

/** Bytes that look random, and are the same in every run. */
export function seeded(length: number, seed = 1): Buffer {
  return createCipheriv("aes-128-ctr", Buffer.alloc(16, seed), Buffer.alloc(16)).update(
    Buffer.alloc(length),
  );
}

/** Calls Cubby's own REST API, and expects success. */
export async function rest<T>(
  method: string,
  path: string,
  body?: unknown,
  key = cubby.key,
): Promise<T> {
  const response = await fetch(new URL(path, cubby.url), {
    method,
    headers: { Authorization: `Bearer ${key}`, "Content-Type": "application/json" },
    body: body === undefined ? null : JSON.stringify(body),
  });
  const text = await response.text();
  assert(response.ok, text);
  return JSON.parse(text) as T;
}

/** Whether a pause keeps processes: it does unless the server declares that it cannot freeze. */
export async function canFreeze(sandbox: { sandboxId: string }): Promise<boolean> {
  const { limitations } = await rest<Schemas["Sandbox"]>(
    "GET",
    `/v1/sandboxes/${sandbox.sandboxId}`,
  );
  return !limitations?.some(({ name }) => name === "no_freezing");
}
