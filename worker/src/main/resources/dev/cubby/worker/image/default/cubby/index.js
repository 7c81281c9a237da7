// import { browser, context, page } from "cubby": the sandbox's own browser, which outlives the program.
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { chromium } from "playwright-core";
import { started } from "./start.js";
import { freeTabs, tabs } from "./tabs.js";

const address = await started();
for (const remark of await freeTabs()) console.error(remark);

export const browser = await connectLoosely();

/** The context that lasts, with its tabs, cookies and storage. */
export const context = /** @type {import("playwright-core").BrowserContext} */ (
  browser.contexts()[0]
);

/** The tab in front. */
export const page = (await frontTab()) ?? (await context.newPage());

// Playwright's own would make a context that ends with the program, as it still does given options.
const newPageApart = browser.newPage.bind(browser);
browser.newPage = (options) => (options ? newPageApart(options) : context.newPage());

/** Connects so that the program ends when its work does, with no need to close anything. */
async function connectLoosely() {
  /** @type {import("node:net").Socket[]} */
  const sockets = [];
  const note = (/** @type {any} */ message) => sockets.push(message.socket);
  subscribe("net.client.socket", note);
  const connected = await chromium.connectOverCDP(address, { isLocal: true });
  unsubscribe("net.client.socket", note);
  for (const socket of sockets) socket.unref();

  /** @type {Map<number, unknown>} Playwright shows its unanswered calls in no other way. */
  const calls = /** @type {any} */ (connected)._connection._callbacks;
  process.on("beforeExit", () => {
    if (calls.size > 0) setTimeout(() => {}, 5);
    else if (connected.isConnected()) void connected.close();
  });
  return connected;
}

async function frontTab() {
  const pages = context.pages();
  if (pages.length < 2) return pages[0];
  const front = (await tabs())[0]?.id;
  for (const tab of pages) {
    const session = await context.newCDPSession(tab);
    const { targetInfo } = await session.send("Target.getTargetInfo");
    await session.detach();
    if (targetInfo.targetId === front) return tab;
  }
  return pages[0];
}
