// Runs in a sandbox: writes a PNG of a page in its browser, and prints what it saw as JSON.
// Its arguments are a ShotOrder and the file; what it prints is a Browser.Visit.
import { writeFileSync, writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { running, started } from "cubby/start";
import { freeTabs, stuckTabs } from "cubby/tabs";

const LOAD_MS = 15_000;
const QUIET_MS = 1500;
const SELECTOR_MS = 10_000;
const ANSWER_MS = 10_000;
const STUCK =
  "The page does not answer: it shows a dialog, or is stuck in a script. Answer the dialog on the screen, or load a url.";
const MAX_ERRORS = 20;
const MAX_HEIGHT = 16_000;
const MAX_PIXELS = 32e6;
const PHONE = { width: 390, height: 844 };

/** @type {{url?: string, width?: number, height?: number, mobile: boolean, fullPage: boolean, waitFor?: string}} */
const order = JSON.parse(process.argv[1] ?? "");
const file = process.argv[2] ?? "";
const emulated = Boolean(order.mobile || order.width || order.height);

/** @type {{captured: boolean, problem?: string, notice?: string, title?: string, url?: string, errors: string[], origin?: {x: number, y: number}}} */
const visit = { captured: false, errors: [] };

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("playwright-core").CDPSession} Session */

/** @param {any} error */
function words(error) {
  const line = stripVTControlCharacters(String(error.message)).split("\n")[0] ?? "";
  return line.replace(/^\w+\.\w+: /, "").replace(/[.?]?$/, (mark) => mark || ".");
}

/** @param {string} sentence */
function complain(sentence) {
  visit.problem = visit.problem ? `${visit.problem} ${sentence}` : sentence;
}

/** @param {string} sentence */
function remark(sentence) {
  visit.notice = visit.notice ? `${visit.notice} ${sentence}` : sentence;
}

/**
 * @template T
 * @param {Promise<T>} work
 * @returns {Promise<T>}
 */
function answered(work) {
  const late = sleep(ANSWER_MS).then(() => {
    throw new Error(STUCK);
  });
  return Promise.race([work, late]);
}

/**
 * Enabling these domains also replays what the page has reported so far.
 * @param {Session} session
 */
async function listen(session) {
  const note = (/** @type {string} */ text) => {
    const line = text.slice(0, 500);
    if (visit.errors.length < MAX_ERRORS && !visit.errors.includes(line)) visit.errors.push(line);
  };
  session.on("Runtime.exceptionThrown", ({ exceptionDetails: { exception, text } }) =>
    note(`Uncaught ${exception?.description ?? exception?.value ?? text}`),
  );
  session.on("Runtime.consoleAPICalled", ({ type, args }) => {
    if (type === "error") note(args.map((value) => value.description ?? value.value).join(" "));
  });
  session.on("Log.entryAdded", ({ entry: { level, text, url } }) => {
    if (level === "error" && !url?.endsWith("/favicon.ico")) note(url ? `${text}: ${url}` : text);
  });
  await Promise.all([session.send("Runtime.enable"), session.send("Log.enable")]);
}

/**
 * All of it ends with the session.
 * @param {Session} session
 * @param {string} version
 */
async function emulate(session, version) {
  const { width, height } = order.mobile ? PHONE : { width: 1280, height: 800 };
  await session.send("Emulation.setDeviceMetricsOverride", {
    width: order.width ?? width,
    height: order.height ?? height,
    deviceScaleFactor: order.mobile && (order.width ?? width) <= 1000 ? 2 : 1,
    mobile: order.mobile,
  });
  if (order.mobile) {
    await session.send("Emulation.setTouchEmulationEnabled", { enabled: true, maxTouchPoints: 5 });
    await session.send("Emulation.setUserAgentOverride", {
      userAgent: `Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/${version} Mobile Safari/537.36`,
    });
  }
}

/**
 * @param {Page} page
 * @param {string} url
 */
async function load(page, url) {
  try {
    // Or a change of the fragment alone would load nothing.
    if (url.includes("#")) await page.goto("about:blank");
    const response = await page.goto(url, { timeout: LOAD_MS });
    if (response && response.status() >= 400) complain(`The page answered ${response.status()}.`);
    if (!order.waitFor) {
      await page.waitForLoadState("networkidle", { timeout: QUIET_MS }).catch(() => {});
    }
    return true;
  } catch (error) {
    complain(`The page did not load: ${words(error)}`);
    await sleep(500); // For the browser's own page about that.
    return false;
  }
}

/**
 * @param {Page} page
 * @param {string} selector
 */
async function awaitSelector(page, selector) {
  try {
    await page
      .locator(selector)
      .filter({ visible: true })
      .first()
      .waitFor({ timeout: SELECTOR_MS });
  } catch (error) {
    complain(
      /** @type {Error} */ (error).name === "TimeoutError"
        ? `waitFor matched nothing visible within ${SELECTOR_MS / 1000} s.`
        : `waitFor is not a valid selector: ${words(error)}`,
    );
  }
}

/**
 * Runs in the page, for a few seconds at most: has it load what it shows only when scrolled to.
 * @param {number} most
 */
async function scrollThrough(most) {
  const pause = (/** @type {number} */ ms) => new Promise((done) => setTimeout(done, ms));
  const [start, deadline] = [scrollY, Date.now() + 3000];
  const bottom = Math.min(document.documentElement.scrollHeight, most);
  for (const image of document.images) image.loading = "eager";
  for (let top = innerHeight; top < bottom && Date.now() < deadline; top += innerHeight) {
    scrollTo({ top, behavior: "instant" });
    await pause(50);
  }
  scrollTo({ top: start, behavior: "instant" });
  const images = Array.from(document.images, (image) => image.decode());
  await Promise.race([Promise.allSettled(images), pause(2000)]);
}

/** Runs in the page. */
async function measure() {
  await Promise.race([document.fonts.ready, new Promise((done) => setTimeout(done, 1000))]);
  const border = (outerWidth - innerWidth) / 2;
  return {
    title: document.title.slice(0, 500),
    ratio: devicePixelRatio,
    x: Math.round(screenX + border),
    y: Math.round(screenY + outerHeight - innerHeight - border),
  };
}

/**
 * @param {Session} session
 * @param {number} ratio
 */
async function wholePage(session, ratio) {
  const content = (await session.send("Page.getLayoutMetrics")).cssContentSize;
  const width = Math.min(content.width, Math.floor(7680 / ratio));
  const most = Math.floor(Math.min(MAX_HEIGHT, MAX_PIXELS / (width * ratio)) / ratio);
  if (content.height > most) {
    remark(`The page is ${Math.round(content.height)} pixels tall, and this is the first ${most}.`);
  }
  const clip = { x: 0, y: 0, width, height: Math.min(content.height, most), scale: 1 };
  return { clip, captureBeyondViewport: true };
}

async function capture() {
  if (!order.url && !(await running())) {
    complain("The sandbox's own browser is not open. Load a page in it with url.");
    return;
  }
  await started();
  if (order.url) (await freeTabs()).forEach(remark);
  else if ((await stuckTabs(4000)).length > 0) throw new Error(STUCK);
  const { browser, context, page } = await answered(import("cubby"));
  const session = await context.newCDPSession(page);
  await answered(Promise.all([page.bringToFront(), listen(session)]));
  if (emulated) await emulate(session, browser.version());
  if (order.url) {
    visit.errors.length = 0;
    // Or a file that has just been edited could come from the cache.
    await session.send("Network.enable");
    await session.send("Network.setCacheDisabled", { cacheDisabled: true });
  }
  const loaded = order.url ? await load(page, order.url) : true;
  if (loaded && order.waitFor) await awaitSelector(page, order.waitFor);
  if (order.fullPage) await answered(page.evaluate(scrollThrough, MAX_HEIGHT));

  const { title, ratio, x, y } = await answered(page.evaluate(measure));
  Object.assign(visit, { title, url: page.url().slice(0, 2000) });
  if (!emulated && !order.fullPage && ratio === 1) visit.origin = { x, y };
  const area = order.fullPage ? await wholePage(session, ratio) : {};
  const { data } = await session.send("Page.captureScreenshot", { format: "png", ...area });
  writeFileSync(file, Buffer.from(data, "base64"));
  visit.captured = true;
  if (emulated) await session.send("Emulation.clearDeviceMetricsOverride");
  await browser.close();
}

await capture().catch((error) => complain(words(error)));
writeSync(1, JSON.stringify(visit));
process.exit();
