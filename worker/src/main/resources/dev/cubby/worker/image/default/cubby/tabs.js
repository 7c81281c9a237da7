// One tab that answers nothing, behind a dialog or in a loop, keeps Playwright from connecting at all.
import { createRequire } from "node:module";
import { ask } from "./start.js";

/** Node 20 has no WebSocket of its own. */
const WebSocket = createRequire(import.meta.url)("playwright-core/lib/utilsBundle").ws;

/** @typedef {{id: string, type: string, url: string, webSocketDebuggerUrl: string}} Tab */

/**
 * The one that was in front last comes first.
 * @returns {Promise<Tab[]>}
 */
export async function tabs() {
  /** @type {Tab[]} */
  const targets = JSON.parse(await ask("/json/list"));
  return targets.filter((target) => target.type === "page");
}

/** @param {number} patienceMs */
export async function stuckTabs(patienceMs) {
  const all = await tabs();
  const answered = await Promise.all(all.map((tab) => answers(tab, patienceMs)));
  return all.filter((_, at) => !answered[at]);
}

/** Dismisses dialogs, and closes the tabs that still do not answer. Returns a sentence on each. */
export async function freeTabs() {
  const silent = await stuckTabs(2000);
  if (silent.length === 0) return [];
  // Chromium dismisses a tab's dialog when another tab comes in front of it.
  for (const tab of silent) {
    await ask(`/json/activate/${tab.id}`);
    const cover = JSON.parse(await ask("/json/new", "PUT"));
    await ask(`/json/close/${cover.id}`);
  }
  const stuck = await stuckTabs(6000);
  for (const tab of stuck) await ask(`/json/close/${tab.id}`);
  for (let round = 0; round < 100 && (await anyLeft(stuck)); round++) {
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  return silent.map(
    ({ id, url }) =>
      `The tab at ${url.slice(0, 100)} did not answer, so ` +
      (stuck.some((tab) => tab.id === id) ? "it was closed." : "any dialog in it was dismissed."),
  );
}

/** @param {Tab[]} closed */
async function anyLeft(closed) {
  return (await tabs()).some((tab) => closed.some(({ id }) => id === tab.id));
}

/**
 * One that has gone meanwhile is in nobody's way.
 * @param {Tab} tab
 * @param {number} patienceMs
 * @returns {Promise<boolean>}
 */
function answers(tab, patienceMs) {
  return new Promise((resolve) => {
    const socket = new WebSocket(tab.webSocketDebuggerUrl);
    const timer = setTimeout(() => conclude(false), patienceMs);
    const conclude = (/** @type {boolean} */ answered) => {
      clearTimeout(timer);
      resolve(answered);
      socket.terminate();
    };
    const question = { id: 1, method: "Runtime.evaluate", params: { expression: "0" } };
    socket.on("open", () => socket.send(JSON.stringify(question)));
    for (const event of ["message", "error"]) socket.on(event, () => conclude(true));
  });
}
