// Starts the server whose command line is its arguments, and judges what the suite finds there.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { parse } from "yaml";

const REVISIONS = ["2025-11-25", "2026-07-28"];
const FIXTURES = "/mcp/conformance";
const TOOLSETS = ["/mcp", "/mcp/shell", "/mcp/jobs"];

/** Not required, but they test what Cubby does. */
const EXTRA: Record<string, string[]> = {
  "2025-11-25": ["server-session-lifecycle"],
  "2026-07-28": ["http-header-validation"],
};

const HERE = import.meta.dirname;
const SUITE = join(HERE, "node_modules/@modelcontextprotocol/conformance");
const RESULTS = join(HERE, "target");
const KEY = randomUUID();

interface Check {
  id: string;
  status: "SUCCESS" | "FAILURE" | "WARNING" | "SKIPPED" | "INFO";
  errorMessage?: string;
}

/** A scenario, or `scenario:check`, that does not apply. */
interface Exemption {
  text: string;
  covers(name: string): boolean;
}

/** The docs hold the only list, so that it cannot differ from what they say. */
function readExemptions(): Exemption[] {
  const docs = readFileSync(join(HERE, "../../../docs/mcp.md"), "utf8");
  const section = docs.split(/^## /m).find((each) => each.startsWith("Conformance\n")) ?? "";
  const quoted = (text: string): string[] => text.match(/(?<=`)[\w:*-]+(?=`)/g) ?? [];
  return (section.match(/(?<=^\| )`[^|]+/gm) ?? []).flatMap((cell) => {
    const [patterns = "", exceptions = ""] = cell.split(" except ");
    return quoted(patterns).map((text) => {
      const pattern = new RegExp(`^${text.replaceAll("*", "[^:]*")}$`);
      return { text, covers: (name) => pattern.test(name) && !quoted(exceptions).includes(name) };
    });
  });
}

const exemptions = readExemptions();
const unused = new Set(exemptions);

function isExempt(name: string) {
  const exemption = exemptions.find((each) => each.covers(name));
  if (exemption) {
    unused.delete(exemption);
  }
  return exemption !== undefined;
}

function fail(message: string) {
  console.log(`  FAILED ${message}`);
  process.exitCode = 1;
}

/** The suite's exit code is of no use, since it also counts the scenarios that do not apply. */
function runSuite(url: URL, revision: string, options: string[]) {
  const folder = join(RESULTS, revision + url.pathname.replaceAll("/", "-"));
  mkdirSync(folder, { recursive: true });
  const command = ["--import", join(HERE, "key.ts"), join(SUITE, "dist/index.js"), "server"];
  const { stdout, stderr, error } = spawnSync(
    process.execPath,
    [...command, "--url", url.href, "--output-dir", folder, ...options],
    { env: { CONFORMANCE_KEY: KEY }, encoding: "utf8", timeout: 300_000, maxBuffer: 64 << 20 },
  );
  writeFileSync(join(folder, "output.txt"), stdout + stderr);
  assert.ifError(error);

  const results = new Map<string, Check[]>();
  for (const file of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    const scenario = file.match(/^server-(.+)-\d{4}-\d\d-\d\dT.*\/checks\.json$/)?.[1];
    if (scenario) {
      results.set(scenario, JSON.parse(readFileSync(join(folder, file), "utf8")));
    }
  }
  return results;
}

/** Stricter than the suite: a warning fails, and so does a scenario that showed nothing. */
function judge(scenario: string, checks: Check[] = [], label = scenario) {
  const unmet = checks.filter(({ status }) => status === "FAILURE" || status === "WARNING");
  const faults = unmet.filter(({ id }) => !isExempt(`${scenario}:${id}`));
  for (const { id, errorMessage } of faults) {
    fail(`${label}:${id}: ${errorMessage}`);
  }
  if (faults.length > 0) {
    return "failed";
  }
  if (!checks.some(({ id, status }) => status === "SUCCESS" && id !== "wire-schema-valid")) {
    fail(`${label} was not run, and docs/mcp.md does not say that it does not apply.`);
    return "failed";
  }
  const partly = unmet.length > 0;
  console.log(
    `  passed ${label}${partly ? `, but for ${unmet.length} checks that do not apply` : ""}`,
  );
  return partly ? "partly" : "passed";
}

function testRevision(origin: string, revision: string) {
  console.log(revision);
  const requirements = readFileSync(join(SUITE, "requirements", `${revision}.yaml`), "utf8");
  const required: string[] = parse(requirements).server;
  const results = runSuite(new URL(FIXTURES, origin), revision, ["--requirements", revision]);
  const counts = { passed: 0, partly: 0, exempt: 0, failed: 0 };
  for (const scenario of required) {
    counts[isExempt(scenario) ? "exempt" : judge(scenario, results.get(scenario))]++;
  }
  console.log(
    `Of ${required.length} required scenarios, ${counts.passed} passed, ${counts.partly} passed as` +
      ` far as they apply, ${counts.exempt} do not apply and ${counts.failed} failed. Also:`,
  );

  for (const scenario of EXTRA[revision] ?? []) {
    judge(scenario, results.get(scenario));
  }
  for (const path of TOOLSETS) {
    const options = ["--spec-version", revision, "--scenario", "tools-list"];
    const listed = runSuite(new URL(path, origin), revision, options);
    judge("tools-list", listed.get("tools-list"), `tools-list at ${path}`);
  }
}

async function checkPremises(origin: string) {
  const initialize = (key: string) =>
    fetch(new URL(FIXTURES, origin), {
      method: "POST",
      headers: { Authorization: `Bearer ${key}`, "Content-Type": "application/json" },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize" }),
      signal: AbortSignal.timeout(30_000),
    });
  assert.equal((await initialize("wrong")).status, 401, "The server must check keys.");
  const { result } = (await (await initialize(KEY)).json()) as { result: { capabilities: object } };
  assert.deepEqual(
    result.capabilities,
    { tools: {} },
    "Cubby's capabilities have changed. Review the scenarios that docs/mcp.md says do not apply.",
  );
}

const [program, ...options] = process.argv.slice(2);
assert(program, "Run scripts/test-conformance instead.");
rmSync(RESULTS, { recursive: true, force: true });
const data = mkdtempSync(join(tmpdir(), "cubby-conformance-"));
const server = spawn(program, [...options, data], {
  stdio: ["pipe", "pipe", "inherit"],
  timeout: 900_000,
});
const ended = once(server, "close");
try {
  server.stdin.write(`${KEY}\n`);
  const { value: origin } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
  assert(origin, "The server did not start.");
  await checkPremises(origin);
  for (const revision of REVISIONS) {
    testRevision(origin, revision);
  }
  for (const { text } of unused) {
    fail(`${text} excuses nothing. Take it out of docs/mcp.md.`);
  }
  console.log(
    `${process.exitCode ? "Failed" : "Passed"}. The suite's own reports are in ${RESULTS}.`,
  );
} finally {
  server.stdin.end();
  await ended;
  rmSync(data, { recursive: true });
}
