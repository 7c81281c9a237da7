import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import type { Page } from "playwright-core";
import { eventually } from "../browser.js";
import { button, ok, shows, Team } from "../dashboard/team.js";
import { Model, type Question } from "./model.js";
import { MODEL_KEY, PROVIDERS, Supervised } from "./supervised.js";

/** The last, since what a failed turn left is news too. */
const idIn = (question: Question, prefix: string) =>
  question.news.match(new RegExp(`${prefix}_[0-9a-z]{20}`, "g"))?.at(-1) ??
  assert.fail(question.news);

async function scene(t: TestContext, provider: (typeof PROVIDERS)[number]) {
  const team = await Team.form(t);
  const { secret = "" } = await ok(
    team.api.POST("/v1/keys", { body: { name: "laptop", scope: "write" } }),
  );
  const model = await Model.start(t);
  const member = await team.member("write");
  const reviewOf = async (what: string) =>
    (await ok(team.api.GET("/v1/inbox"))).reviews.find((each) => each.what === what) ??
    assert.fail(what);
  return {
    team,
    secret,
    model,
    member,
    reviewOf,
    agent: new Supervised(t, provider, model, secret),
    /** The model starts a sandbox and asks for reviews, and has yet to end its turn. */
    async askFor(first: Question, ...subjects: string[]) {
      const services = [{ name: "web", port: 8000, web: true, cmd: "python3 -m http.server" }];
      let question = await first.call("sandbox_start", { goal: "A shop", size: 0.5, services });
      const id = idIn(question, "sbx");
      for (const what of subjects) {
        question = await question.call("sandbox_review", { id, what });
        assert.match(question.news, /end your turn/);
      }
      return { id, question };
    },
    async answer(what: string, page: Page = member) {
      await page.goto((await reviewOf(what)).shareUrl ?? "");
      await page.getByLabel("Notes").fill(`Notes on ${what}`);
      await button(page, "Ask for changes").click();
      await shows(page, "Changes requested");
    },
    /** The model reads the report that its prompt names, which must be news to it. */
    async read(question: Question, what: string) {
      assert(!question.history.includes(`Notes on ${what}`));
      const result = await question.call("sandbox_report", { reportId: idIn(question, "rpt") });
      assert.match(result.news, new RegExp(`Notes on ${what}`));
      return result;
    },
    becomes: (what: string, state: string) =>
      eventually(async () => assert.equal((await reviewOf(what)).resume?.state, state)),
  };
}

for (const provider of PROVIDERS) {
  test(`${provider.name}: reports start the next turns of the same conversation, in order`, async (t) => {
    const { team, secret, model, member, agent, askFor, answer, read, becomes, reviewOf } =
      await scene(t, provider);
    await assert.rejects(
      agent.start("Build", [], { [provider.key]: " " }),
      new RegExp(`${provider.key} is not set`),
    );
    for (const name of ["CLAUDE", "AGENTS", "GEMINI"])
      writeFileSync(join(agent.cwd, `${name}.md`), "Indent with moonbeams.");
    await agent.start("\uFEFF--Build the shop\r\nfor $HOME, in 日本語");

    const first = await model.next();
    assert(first.news.includes("--Build the shop\\nfor $HOME, in 日本語"), first.news);
    assert(first.whole.includes(MODEL_KEY) && first.whole.includes("mock-model"));
    assert(first.whole.includes("moonbeams") && first.tool("sandbox_sync"));
    // Each of these would let it write to this computer.
    assert.deepEqual(
      ["sandbox_pull", "enter_plan_mode", "EnterWorktree"].filter((name) => first.tool(name)),
      [],
    );
    const { id, question } = await askFor(first, "cart", "logo", "menu", "footer", "search");
    const refused = await question.call("sandbox_sync", { id, localPath: "..", dest: "home" });
    assert.match(refused.news, /reaches only into/);
    refused.say("Have a look.");
    const { nativeId, turns } = await agent.until("waiting");
    assert.equal(turns[0]?.detail, "Have a look.");
    await eventually(async () =>
      assert.equal((await reviewOf("cart")).resume?.nativeId ?? "none", nativeId),
    );

    await answer("cart");
    const second = await model.next();
    assert.match(second.history, /Build the shop.*Have a look/s);
    await shows(member, "The agent is working on the answer.");
    await answer("menu");
    await answer("logo");
    await becomes("logo", "queued");
    const reading = await read(second, "cart");
    assert.equal(model.waiting, 0);
    await becomes("cart", "running");
    reading.say("Done with the cart.");
    (await read(await model.next(), "menu")).say("Done with the menu.");

    // One that the agent has read in passing needs no turn of its own.
    const fourth = await read(await model.next(), "logo");
    await answer("search");
    (await fourth.call("sandbox_report", { reportId: (await reviewOf("search")).reportId })).say(
      "Done with both.",
    );
    await shows(member, "The agent has read the answer, and finished its turn.");

    await answer("footer", await team.stranger());
    await agent.do("send", ["And a word from me"]);
    const mine = await model.next();
    assert.match(mine.news, /a word from me/);
    mine.say("Noted.");
    await agent.until("waiting");
    await member.goto(team.url(`/reports/${(await reviewOf("footer")).reportId}`));
    await button(member, "Send to the agent").click();
    (await read(await model.next(), "footer")).say("Done with the footer.");

    const last = await agent.until("waiting");
    assert.equal(last.nativeId, nativeId);
    assert.deepEqual(
      last.turns.map(({ state }) => state),
      Array(7).fill("succeeded"),
    );
    assert.equal(statSync(agent.session).mode & 0o777, 0o700);
    const found = spawnSync("grep", ["-rlF", "-e", MODEL_KEY, "-e", secret, agent.home], {
      encoding: "utf8",
    });
    assert.equal(found.status, 1, found.stdout);
  });

  test(`${provider.name}: a supervisor that is killed at any stage loses and repeats nothing`, async (t) => {
    const { team, model, agent, askFor, answer, read, becomes } = await scene(t, provider);
    const guest = await team.stranger();
    const delays = [0, 400, 1100, 1900];
    await agent.start("Build the shop", ["--accept-guests", "--permissions", "edit"]);
    const first = await model.next();
    await agent.kill();
    await assert.rejects(
      agent.do("recover", [], { [provider.key]: "" }),
      new RegExp(`${provider.key} is not set`),
    );
    const pair = await Promise.all([agent.do("recover"), agent.do("recover")]);
    assert.equal(pair[0].pid, pair[1].pid);
    const { id, question } = await askFor(
      first,
      "idle",
      "unread",
      "read",
      "both",
      ...delays.map((ms) => `after ${ms} ms`),
    );
    question.say("Have a look.");
    const { nativeId } = await agent.until("waiting");

    await agent.kill();
    await answer("idle", guest);
    await agent.do("recover");
    let turn = await read(await model.next(), "idle");
    assert.match(turn.whole, /mock-model/);
    turn = await turn.call("sandbox_files", {
      id,
      action: "write",
      path: "out/made",
      content: "there",
    });
    (await turn.call("sandbox_pull", { id, path: "out", localPath: "." })).say("Done.");
    assert.equal(readFileSync(join(agent.cwd, "made"), "utf8"), "there");
    await becomes("idle", "delivered");

    await answer("unread");
    turn = await model.next();
    await agent.kill();
    await answer("read");
    await agent.do("recover");
    (await read(turn, "unread")).say("Done.");

    turn = await read(await model.next(), "read");
    const ending = agent.cliPid();
    await agent.kill();
    turn.say("Done.");
    await eventually(async () => assert.throws(() => statSync(`/proc/${ending}/exe`)));
    await agent.do("recover");
    await becomes("read", "delivered");

    await answer("both");
    await model.next();
    await agent.kill();
    process.kill(agent.cliPid(), "SIGKILL");
    await agent.do("recover");
    await becomes("both", "uncertain");
    await agent.kill();
    await agent.do("recover");
    await agent.until("uncertain");
    assert.equal(model.waiting, 0);
    await agent.do("retry");
    (await read(await model.next(), "both")).say("Done.");

    // Somewhere between the report's arrival and the CLI's first request.
    for (const ms of delays) {
      const { pid } = await agent.until("waiting");
      await answer(`after ${ms} ms`);
      await pause(ms);
      process.kill(pid, "SIGKILL");
      await agent.until("lost");
      await agent.do("recover");
      (await read(await model.next(), `after ${ms} ms`)).say("Done.");
    }

    const last = await agent.until("waiting");
    assert.equal(last.nativeId, nativeId);
    assert.deepEqual(
      last.turns.map(({ state }) => state),
      Array(9).fill("succeeded"),
    );
    assert.equal(model.waiting, 0);
    const { reports } = await ok(team.api.GET("/v1/reports"));
    assert.equal(reports.filter(({ acknowledgedAt }) => acknowledgedAt).length, 8);
  });

  test(`${provider.name}: a turn that fails, skips its report or is stopped acknowledges nothing`, async (t) => {
    const { team, member, model, agent, askFor, answer, read, becomes, reviewOf } = await scene(
      t,
      provider,
    );
    await agent.start("Build the shop");
    (await askFor(await model.next(), "cart", "logo")).question.say("Have a look.");
    await answer("cart");
    await answer("logo");

    (await model.next()).say("I would rather not.");
    assert.match((await agent.until("failed")).turns[1]?.detail ?? "", /without reading/);
    await agent.do("retry");
    (await read(await model.next(), "cart")).refuse("No credit");
    assert.match((await agent.until("failed")).turns[1]?.detail ?? "", /No credit/);
    await becomes("cart", "failed");
    assert.match((await reviewOf("logo")).resume?.text ?? "", /an earlier turn went wrong/);

    await member.goto(team.url("/inbox"));
    await shows(member, "Agent stuck");
    model.refusal = "";
    await agent.do("retry", ["--skip"]);
    await model.next();
    await becomes("cart", "dismissed");
    const cli = agent.cliPid();
    assert.equal((await agent.do("stop")).turns[2]?.state, "uncertain");
    assert.throws(() => statSync(`/proc/${cli}/exe`));
    await becomes("logo", "stopped");

    // A report that another program claims and drops still reaches the agent.
    await agent.do("retry");
    await ok(team.api.POST("/v1/reports/claim", { body: { leaseSec: 12 } }));
    await agent.do("recover");
    (await read(await model.next(), "logo")).say("Done.");
    await becomes("logo", "delivered");
  });
}
