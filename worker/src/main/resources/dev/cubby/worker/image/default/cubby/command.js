#!/usr/bin/node
// cubby-browser: starts the sandbox's own browser unless it runs, and prints its CDP address.
import { running, started } from "./start.js";

try {
  if (await running()) {
    const { freeTabs } = await import("./tabs.js");
    for (const remark of await freeTabs()) console.error(remark);
  }
  console.log(await started());
} catch (error) {
  console.error(/** @type {Error} */ (error).message);
  process.exitCode = 1;
}
