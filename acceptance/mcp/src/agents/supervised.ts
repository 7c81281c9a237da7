import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { TestContext } from "node:test";
import { promisify } from "node:util";
import { eventually } from "../browser.js";
import { ORIGIN } from "../dashboard/team.js";
import { variable } from "../installation.js";
import type { Model } from "./model.js";

export const MODEL_KEY = "made-up-key-4f1c9a7e2b6d";

export const PROVIDERS = [
  { name: "claude-code", cli: "claude", key: "ANTHROPIC_API_KEY", endpoint: "ANTHROPIC_BASE_URL" },
  { name: "codex", cli: "codex", key: "OPENAI_API_KEY", endpoint: "OPENAI_BASE_URL" },
  { name: "gemini", cli: "gemini", key: "GEMINI_API_KEY", endpoint: "GOOGLE_GEMINI_BASE_URL" },
];
type Provider = (typeof PROVIDERS)[number];

interface Status {
  session: string;
  state: string;
  pid: number;
  nativeId?: string;
  turns: { reportId?: string; state: string; detail?: string }[];
}

/** `cubby agent`, as typed in a shell with an empty home and nothing but what is set here. */
export class Supervised {
  readonly home = mkdtempSync(join(tmpdir(), "cubby-agent-"));
  readonly cwd = join(this.home, "my app");
  session = "";

  constructor(
    t: TestContext,
    private readonly provider: Provider,
    private readonly model: Model,
    private readonly cubbyKey: string,
  ) {
    mkdirSync(this.cwd);
    t.after(async () => {
      if (this.session)
        t.diagnostic(
          (await this.do("stop")).turns
            .map(({ state, detail }) => `${state}: ${detail}`)
            .join(" | "),
        );
      rmSync(this.home, { recursive: true });
    });
  }

  /** Only this is given the server, the endpoint and the trust, so later commands must remember them. */
  async start(prompt: string, options: string[] = [], variables = {}): Promise<void> {
    const { name, cli, endpoint } = this.provider;
    writeFileSync(join(this.home, "task.md"), prompt);
    const words = [
      "start",
      "--provider",
      name,
      "--cli",
      cli,
      "--cwd",
      "my app",
      "--prompt-file",
      "task.md",
    ];
    const first = {
      CUBBY_URL: ORIGIN,
      [endpoint]: this.model.url,
      GEMINI_CLI_TRUST_WORKSPACE: "true",
    };
    this.session = (
      await this.run([...words, "--model", "mock-model", ...options], { ...first, ...variables })
    ).session;
  }

  do(verb: string, words: string[] = [], variables = {}): Promise<Status> {
    return this.run([verb, "--session", this.session, ...words], variables);
  }

  until(state: string): Promise<Status> {
    return eventually(async () => {
      const status = await this.do("status");
      assert.equal(status.state, state, JSON.stringify(status));
      return status;
    });
  }

  async kill(): Promise<void> {
    process.kill((await this.do("status")).pid, "SIGKILL");
    await this.until("lost");
  }

  /** The process that the supervisor started, and not its children. */
  cliPid(): number {
    const { turns } = JSON.parse(readFileSync(join(this.session, "journal.json"), "utf8"));
    return turns.find(({ state }: { state: string }) => state === "running").processes[0].pid;
  }

  private async run(words: string[], variables: object): Promise<Status> {
    const env = {
      PATH: `${variable("TEST_AGENTS_PATH")}:/usr/bin:/bin`,
      HOME: this.home,
      XDG_CONFIG_HOME: this.home,
      XDG_STATE_HOME: this.home,
      JAVA_HOME: variable("JAVA_HOME"),
      HTTPS_PROXY: this.model.url,
      HTTP_PROXY: this.model.url,
      NO_PROXY: "127.0.0.1",
      ENABLE_TOOL_SEARCH: "false", // Else Claude Code offers tools only once the model has looked for them.
      CUBBY_NO_BUILD: "1",
      CUBBY_API_KEY: this.cubbyKey,
      [this.provider.key]: MODEL_KEY,
      ...variables,
    };
    const { stdout } = await promisify(execFile)(
      resolve("../../cubby"),
      ["agent", ...words, "--json"],
      { cwd: this.home, env },
    );
    return JSON.parse(stdout);
  }
}
