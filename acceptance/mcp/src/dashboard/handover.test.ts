import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { type TestContext, test } from "node:test";
import type { Page } from "playwright-core";
import { copyApp, eventually } from "../browser.js";
import { audit } from "./audit.js";
import {
  button,
  clipboard,
  confirm,
  dialog,
  enter,
  heading,
  link,
  MARKUP,
  ORIGIN,
  ok,
  PASSWORD,
  PHONE,
  shows,
  showsMarkup,
  Team,
} from "./team.js";

interface Announcement {
  headers: IncomingHttpHeaders;
  body: { event: string; url: string; message: string; text: string };
}

/** Stands in for ntfy or Slack. */
async function listen(t: TestContext) {
  const received: Announcement[] = [];
  const server = createServer(async (request, response) => {
    received.push({ headers: request.headers, body: JSON.parse(await text(request)) });
    response.end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  server.unref();
  t.after(() => server.close());
  const next = (event: string) =>
    eventually(
      async () => received.find(({ body }) => body.event === event) ?? assert.fail(`no ${event}`),
    );
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/topic`, next };
}

/** The colour at a place in a picture, which is given in fractions of its size. */
function colourAt(page: Page, base64: string, x: number, y: number): Promise<string> {
  return page.evaluate(
    async (place) => {
      const picture = await createImageBitmap(
        new Blob([Uint8Array.from(atob(place.base64), (each) => each.charCodeAt(0))]),
      );
      const pen = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
      pen?.drawImage(picture, 0, 0);
      const rgb =
        pen
          ?.getImageData(place.x * picture.width, place.y * picture.height, 1, 1)
          .data.slice(0, 3) ?? [];
      return [..."rgb"].filter((_, at) => (rgb[at] ?? 0) > 127).join("");
    },
    { base64, x, y },
  );
}

test("a person takes over, types and pastes into the sandbox's browser, and hands back", async (t) => {
  const team = await Team.form(t);
  const webhook = await listen(t);
  const page = await team.member("owner");
  await page.goto(team.url("/setup/project"));
  await page.getByLabel("Webhook URL").fill(webhook.url);
  await button(page, "Save").click();
  await button(page, "Send a test").click();
  await shows(page, "The test arrived.");

  const id = await team.start({
    name: "login",
    image: "default",
    size: undefined,
    memoryMiB: 1024,
  });
  const form = `<meta charset=utf-8><title>Log in</title><input style="position:fixed;inset:0;width:100%;font-size:40px" onkeydown="if (event.key == 'Enter') document.title = value">`;
  await team.agent.call("sandbox_files", {
    id,
    action: "write",
    path: "login.html",
    content: form,
  });
  await team.agent.call("sandbox_wire", {
    id,
    service: "web",
    port: 8000,
    cmd: "python3 -m http.server",
  });
  await team.agent.look("sandbox_shot", { id, url: "http://localhost:8000/login.html" });
  const asked = await team.agent.call("sandbox_takeover", {
    id,
    note: `Log in ${MARKUP} <!channel>`,
    waitSec: 0,
  });
  assert.equal(asked.status, "waiting");
  const { body, headers } = await webhook.next("takeover");
  assert.deepEqual(
    [body.url, headers["x-click"], headers["x-template"]],
    [asked.takeoverUrl, asked.takeoverUrl, "yes"],
  );
  assert(body.message.includes(MARKUP) && body.text.includes("&lt;!channel&gt;"), body.text);

  await link(page, "Runs").click();
  await page.getByRole("link", { name: /^Inbox/ }).click();
  await link(page, "Take over").click();
  await showsMarkup(page);
  const screen = page.getByRole("application", { name: "The sandbox's screen" });
  await screen.click();
  await page.keyboard.type("Typed!x", { delay: 20 });
  await page.keyboard.press("Backspace");
  await page.evaluate(() => navigator.clipboard.writeText(" pästed 日本"));
  await page.keyboard.press("Control+v");
  const inPage = async (expression: string) =>
    (
      await team.agent.run(
        id,
        `node --import /usr/lib/cubby/node_modules/cubby/register.js --input-type=module -e 'import { page } from "cubby"; console.log(await ${expression})'`,
      )
    ).stdout.trim();
  await eventually(async () =>
    assert.equal(await inPage('page.inputValue("input")'), "Typed! pästed 日本"),
  );
  await page.keyboard.press("Shift+Escape");
  await page.keyboard.type(" sent\n");
  await button(page, "Enter").click();
  await eventually(async () =>
    assert.equal(await inPage("page.title()"), "Typed! pästed 日本 sent"),
  );
  await audit(page, "takeover");

  const waiting = team.agent.call("sandbox_takeover", { id });
  await page.getByLabel("Message for the agent").fill("I am in");
  await button(page, "Hand back").click();
  const { takeoverId, status, message } = await waiting;
  assert.deepEqual([takeoverId, status, message], [asked.takeoverId, "handed_back", "I am in"]);
  await shows(page, `Handed back by ${team.nameOf("owner")}`);
  await audit(page, "takeover-over");
  await eventually(async () =>
    assert((await team.status(id)).steps?.some(({ kind, ok }) => kind === "control" && ok)),
  );

  // The same screen as a review's subject, for somebody who is not signed in.
  const review = await team.agent.call("sandbox_review", {
    id,
    what: "Look at the screen",
    open: "box",
    waitSec: 0,
  });
  const guest = await team.stranger();
  await guest.goto(review.shareUrl);
  await guest.getByRole("application", { name: "The sandbox's screen" }).waitFor();
  await audit(guest, "review-screen");
  await button(guest, "Capture").click();
  await confirm(guest, "Attach");
  await guest.getByAltText("Screenshot 1").waitFor();
  await guest.getByLabel("Notes").fill("Half a thought");
  await page.goto(team.url("/inbox"));
  await button(page, "Withdraw").click();
  await confirm(page, "Withdraw");
  await guest.getByRole("application").waitFor({ state: "detached" });
  await guest.reload();
  await heading(guest, "This link does not work");
  assert.equal(
    await guest.getByLabel("Your notes, which were not sent").inputValue(),
    "Half a thought",
  );
});

test("a review round on a phone: changes from a guest, then a member's approval", async (t) => {
  const team = await Team.form(t);
  const webhook = await listen(t);
  await ok(
    team.api.POST("/v1/project", { body: { webhookUrl: webhook.url, membersOnlyPreviews: true } }),
  );
  const member = await team.member("write", PHONE);
  await member.goto(team.url("/inbox"));
  await shows(member, "Nothing waits for you");
  await audit(member, "inbox-empty");

  const id = await team.start({ name: "shop" });
  await copyApp(team.agent, id, "shop");
  await team.agent.call("sandbox_exec", {
    id,
    cmd: "node server.mjs",
    background: true,
    readyPort: 3000,
  });
  const asked = await team.agent.call("sandbox_review", {
    id,
    what: `Buy something ${MARKUP}`,
    port: 3000,
    waitSec: 0,
  });
  assert.equal((await webhook.next("review")).body.url, asked.shareUrl);
  await showsMarkup(member.getByRole("article", { name: "Review" }));

  // The app forbids framing, has a strict policy, and needs its cookie.
  const guest = await team.stranger(PHONE);
  await guest.goto(asked.shareUrl);
  await showsMarkup(guest);
  const app = guest.frameLocator("iframe");
  await app.getByRole("button", { name: "Buy" }).tap();
  await app.getByText("In the basket: 1").waitFor();
  const appUrl = (await guest.locator("iframe").getAttribute("src")) ?? "";
  assert.notEqual(appUrl, (await team.status(id)).webUrl);
  await audit(guest, "review");

  await app.locator("footer").evaluate((footer) => footer.scrollIntoView());
  await button(guest, "Capture").tap();
  const box = (await dialog(guest).locator("canvas").boundingBox()) ?? assert.fail();
  await guest.mouse.move(box.x + box.width * 0.2, box.y + box.height * 0.5);
  await guest.mouse.down();
  await guest.mouse.move(box.x + box.width * 0.8, box.y + box.height * 0.5, { steps: 4 });
  await guest.mouse.up();
  await dialog(guest).getByLabel("Note").fill("Too green");
  await audit(guest, "review-markup");
  await confirm(guest, "Attach");
  await button(guest, "Answer (1)").tap();
  const upload = (buffer: Buffer) =>
    guest
      .locator("input[type=file]")
      .setInputFiles({ name: "photo.png", mimeType: "image/png", buffer });
  await upload(Buffer.from("no picture"));
  await shows(guest, "cannot read photo.png as a picture");
  await upload(await guest.screenshot());
  await confirm(guest, "Attach");
  await guest.getByLabel("Notes").fill(`The total is missing\n${MARKUP}`);
  await guest.getByLabel("Your name").fill("A guest");
  await guest.reload();
  await button(guest, "Answer (2)").tap();
  await audit(guest, "review-answer");

  const waiting = team.agent.call("sandbox_review", { id, reviewId: asked.reviewId });
  await button(guest, "Ask for changes").tap();
  const { status, notes, author, signedIn, reportId = "" } = await waiting;
  assert.deepEqual(
    [status, notes, author, signedIn],
    ["changes_requested", `The total is missing\n${MARKUP}`, "A guest", false],
  );
  await button(guest, "Copy message for AI").tap();
  const message = await clipboard(guest);
  for (const part of [id, reportId, "> The total is missing", "> Too green", "not signed in"])
    assert(message.includes(part), message);
  await audit(guest, "review-answered");

  const [words, captured, uploaded] = (await team.agent.look("sandbox_report", { reportId }))
    .content;
  assert(words?.type === "text" && captured?.type === "image" && uploaded?.type === "image");
  assert.match(JSON.stringify(JSON.parse(words.text).pageErrors), /on purpose: no total/);
  // The fixed bar, the mark, and the footer that was scrolled to.
  assert.deepEqual(
    await Promise.all([0.02, 0.5, 0.8].map((y) => colourAt(guest, captured.data, 0.7, y))),
    ["b", "r", "g"],
  );

  // The link gave nothing lasting, and nothing else.
  assert.equal((await guest.goto(appUrl))?.status(), 404);
  const token = asked.shareUrl.split("/").at(-1);
  assert.equal(
    (await fetch(`${ORIGIN}/v1/inbox`, { headers: { Authorization: `Bearer ${token}` } })).status,
    401,
  );

  const again = await team.agent.call("sandbox_review", {
    id,
    what: "The total shows now",
    waitSec: 0,
  });
  await shows(member, "The total shows now");
  await audit(member, "inbox");
  await link(member, "Open review").tap();
  await button(member, "Answer").tap();
  await shows(member, `You answer as ${team.nameOf("write")}.`);
  await button(member, "Approve").tap();
  await heading(member, "Approved");
  const approved = await team.agent.call("sandbox_review", { id, reviewId: again.reviewId });
  assert.deepEqual(
    [approved.status, approved.author, approved.signedIn],
    ["approved", team.nameOf("write"), true],
  );

  await link(member, "Back to the inbox").tap();
  await member.getByRole("link", { name: "Buy something" }).tap();
  await shows(member, "was not signed in");
  await shows(member, "on purpose: no total");
  await showsMarkup(member);
  await eventually(async () =>
    assert(
      await member
        .getByAltText("Screenshot 2")
        .evaluate((image: HTMLImageElement) => image.naturalWidth > 0),
    ),
  );
  await audit(member, "report");
  await button(member, "Copy message for AI").tap();
  assert.equal(await clipboard(member), message);
});

test("a member signs in on a review's page, and a second reviewer is told that they came late", async (t) => {
  const team = await Team.form(t);
  await (await team.member("read")).context().close();
  const id = await team.start();
  const asked = await team.agent.call("sandbox_review", { id, port: 3000, waitSec: 0 });
  const [first, second] = [await team.stranger(), await team.stranger()];
  await first.goto(asked.shareUrl);
  await first.getByLabel("Notes").fill("Fine");
  await link(first, "Sign in").click();
  await heading(first, "Sign in to Cubby");
  await enter(first, team.nameOf("read"), PASSWORD);
  await shows(first, `You answer as ${team.nameOf("read")}.`);

  // The first answer arrives while the second is on its way.
  await second.goto(asked.shareUrl);
  await second.getByLabel("Notes").fill("Fine");
  await second.route("**/answer", async (route) => {
    await button(first, "Approve").click();
    await heading(first, "Approved");
    await route.continue();
  });
  await button(second, "Approve").click();
  await heading(second, "Approved");
  await shows(second.getByRole("alert"), "your answer was not sent");

  const { notes, author, signedIn } = await team.agent.call("sandbox_review", {
    id,
    reviewId: asked.reviewId,
  });
  assert.deepEqual([notes, author, signedIn], ["Fine", team.nameOf("read"), true]);
});

test("feedback lands in the owner's inbox, and in nobody else's", async (t) => {
  const team = await Team.form(t);
  const [owner, admin] = [await team.member("owner"), await team.member("admin")];
  await team.agent.call("sandbox_feedback", { message: `${team.project} lacks jq ${MARKUP}` });
  await admin.goto(team.url("/inbox"));
  await shows(admin, "Nothing waits for you");
  await owner.goto(team.url("/inbox"));
  const card = owner
    .getByRole("article", { name: "Feedback" })
    .filter({ hasText: `${team.project} lacks jq` });
  await showsMarkup(card);
  await button(card, "Delete").click();
  await confirm(owner, "Delete");
  await card.waitFor({ state: "detached" });
});
