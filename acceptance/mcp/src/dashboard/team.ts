import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import type { TestContext } from "node:test";
import { Cubby } from "cubby-client";
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { Agent } from "../agent.js";
import { launch } from "../browser.js";
import { installation } from "../installation.js";

export const ORIGIN = installation.url.origin;
export const PASSWORD = "correct horse battery";
export const PHONE = { viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true };
/** If this were ever taken for markup, it would show as an element and throw in the page. */
export const MARKUP = '<img src=x onerror="throw 1"><b>bold';

type Scope = "read" | "write" | "admin" | "owner";

export const ownerApi = new Cubby({ url: ORIGIN, apiKey: installation.key }).api;

export async function ok<T>(call: Promise<{ data?: T; error?: unknown }>): Promise<T> {
  const { data, error } = await call;
  assert(data, JSON.stringify(error));
  return data;
}

/** A project of a test's own, with an agent and a browser. Afterwards it is turned off. */
export class Team {
  private constructor(
    readonly project: string,
    readonly api: Cubby["api"],
    readonly agent: Agent,
    private readonly browser: Browser,
    private readonly faults: string[],
  ) {}

  static async form(
    test: TestContext,
    project = `team-${randomUUID().slice(0, 4)}`,
  ): Promise<Team> {
    const { secret } = await ok(
      ownerApi.POST("/v1/keys", { body: { name: "coding-agent", scope: "owner", project } }),
    );
    const { api } = new Cubby({ url: ORIGIN, apiKey: secret });
    const agent = await Agent.connect(test, "2025-11-25", {
      Authorization: `Bearer ${secret}`,
      "X-Cubby-Conversation": project,
    });
    const faults: string[] = [];
    const team = new Team(project, api, agent, await launch(test), faults);
    test.after(async () => {
      await ok(api.POST("/v1/project/off", { body: { confirm: project } }));
      assert.deepEqual(faults, []);
    });
    return team;
  }

  /** A browser that has never been here. Whatever the dashboard throws or its policy refuses fails the test. */
  async stranger(options: BrowserContextOptions = {}): Promise<Page> {
    const context = await this.browser.newContext({
      viewport: { width: 1360, height: 860 },
      locale: "en-GB",
      reducedMotion: "reduce",
      ...options,
    });
    context.setDefaultTimeout(Number(process.env.TEST_PATIENCE_MS ?? 60_000));
    await context.grantPermissions(["clipboard-read", "clipboard-write"], { origin: ORIGIN });
    const page = await context.newPage();
    page.on(
      "pageerror",
      (error) =>
        /^on purpose/.test(error.message) || this.faults.push(String(error.stack ?? error)),
    );
    page.on(
      "console",
      (line) =>
        /Content Security Policy/.test(line.text()) &&
        line.location().url.startsWith(ORIGIN) &&
        this.faults.push(line.text()),
    );
    return page;
  }

  async invitation(scope: Scope): Promise<string> {
    return (await ok(this.api.POST("/v1/invitations", { body: { scope } }))).url ?? "";
  }

  nameOf(scope: Scope): string {
    return `${scope}@${this.project}`;
  }

  /** A new member, on the project's Runs. */
  async member(scope: Scope, options?: BrowserContextOptions): Promise<Page> {
    const page = await this.stranger(options);
    await page.goto(await this.invitation(scope));
    await enter(page, this.nameOf(scope), PASSWORD);
    await heading(page, "Runs");
    return page;
  }

  /** Over REST, so that the test can end it in any way. */
  async start(request: Parameters<Cubby["start"]>[0] = {}): Promise<string> {
    const image = request.profile === "browser" ? {} : { image: "slim", size: 0.5 };
    const sandbox = await ok(
      this.api.POST("/v1/sandboxes", {
        body: { checkpoints: true, waitSec: 120, ...image, ...request },
      }),
    );
    assert.equal(sandbox.status, "ready");
    return sandbox.id;
  }

  status(id: string) {
    return ok(this.api.GET("/v1/sandboxes/{id}", { params: { path: { id } } }));
  }

  url(path = ""): string {
    return `${ORIGIN}/p/${this.project}${path}`;
  }
}

export async function enter(page: Page, name: string, password: string): Promise<void> {
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(password);
  await page.keyboard.press("Enter");
}

export const button = (within: Page | Locator, name: string) =>
  within.getByRole("button", { name, exact: true });
export const link = (within: Page | Locator, name: string) =>
  within.getByRole("link", { name, exact: true });
export const dialog = (page: Page) => page.getByRole("dialog");
export const heading = (page: Page, name: string) =>
  page.getByRole("heading", { name, exact: true }).first().waitFor();
export const shows = (within: Page | Locator, text: string | RegExp) =>
  within.getByText(text).locator("visible=true").first().waitFor();
export const clipboard = (page: Page) => page.evaluate(() => navigator.clipboard.readText());

/** Presses a dialog's button, and waits until it has done its work. */
export async function confirm(page: Page, action: string): Promise<void> {
  await button(dialog(page), action).click();
  await dialog(page).waitFor({ state: "detached" });
}

/** Picks the palette's first answer, which must be `option`. */
export async function find(page: Page, typed: string, option: string): Promise<void> {
  await page.keyboard.press("Control+k");
  await page.keyboard.type(typed);
  await page.getByRole("option", { name: option, selected: true }).waitFor();
  await page.keyboard.press("Enter");
}

/** Markup that a page shows must have stayed text. */
export async function showsMarkup(within: Page | Locator): Promise<void> {
  await shows(within, MARKUP);
  assert.equal(await within.locator("b, img[src=x]").count(), 0);
}
