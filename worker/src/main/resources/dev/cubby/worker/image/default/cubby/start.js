// Finds the sandbox's own browser, and starts it if need be.
import { readFile } from "node:fs/promises";
import { get } from "node:http";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const PORT_FILE = "/var/lib/cubby/browser/DevToolsActivePort";
const PATIENCE_MS = 40_000;

/**
 * Asks the browser's DevTools server.
 * @param {string} path
 * @returns {Promise<string>}
 */
export async function ask(path, method = "GET") {
  const port = Number.parseInt(await readFile(PORT_FILE, "utf8"), 10);
  const signal = AbortSignal.timeout(5000);
  return await new Promise((resolve, reject) => {
    get({ host: "127.0.0.1", port, path, method, signal, agent: false }, (response) =>
      resolve(text(response)),
    ).on("error", reject);
  });
}

/**
 * Its CDP address, if it runs.
 * @returns {Promise<string | undefined>}
 */
export function running() {
  return ask("/json/version")
    .then((version) => JSON.parse(version).webSocketDebuggerUrl)
    .catch(() => undefined);
}

/** Its CDP address, once it runs. */
export async function started() {
  const deadline = Date.now() + PATIENCE_MS;
  for (let round = 0; Date.now() < deadline; round++) {
    const address = await running();
    if (address) return address;
    if (round % 20 === 0) knock();
    await sleep(50);
  }
  throw new Error(
    "The sandbox's browser did not start. It may be out of memory, processes or disk space; " +
      "/usr/lib/cubby/browser, run as root, says why.",
  );
}

/** The guest starts the browser when anyone connects here. */
function knock() {
  const socket = connect("\0cubby-browser".padEnd(108, "."));
  socket.on("connect", () => socket.destroy()).on("error", () => {});
}
