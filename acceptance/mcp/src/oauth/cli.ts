import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";
import { promisify } from "node:util";
import { ORIGIN } from "../dashboard/team.js";

interface Login {
  accessToken: string;
  refreshToken: string;
}

/** The cubby command of someone who has no key. */
export class Cli {
  private readonly home = mkdtempSync(join(tmpdir(), "cubby-login-"));
  readonly file = join(this.home, "cubby/logins.json");

  constructor(private readonly test: TestContext) {
    test.after(() => rmSync(this.home, { recursive: true }));
  }

  run(...words: string[]) {
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^CUBBY_(URL|DATA|API_KEY)$/.test(name),
    );
    const running = promisify(execFile)("../../cubby", words, {
      env: { ...Object.fromEntries(inherited), XDG_CONFIG_HOME: this.home },
    });
    this.test.after(() => running.child.kill());
    return running;
  }

  /** Returns once `cubby login` has printed the page to open. */
  async login() {
    const done = this.run("login", "--url", ORIGIN, "--no-browser");
    assert(done.child.stderr);
    const lines = createInterface(done.child.stderr);
    const printed = new Promise<string>((resolve) =>
      lines.on("line", (line) => line.includes("/oauth/authorize?") && resolve(line.trim())),
    );
    const url = await Promise.race([printed, done.then(({ stderr }) => assert.fail(stderr))]);
    return { url, done };
  }

  get stored(): Login {
    return JSON.parse(readFileSync(this.file, "utf8"))[0];
  }

  /** As if its access token were old. */
  age(): void {
    writeFileSync(
      this.file,
      JSON.stringify([{ ...this.stored, refreshAt: "2000-01-01T00:00:00Z" }]),
    );
  }
}
