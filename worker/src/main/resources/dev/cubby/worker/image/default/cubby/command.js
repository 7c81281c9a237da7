#!/usr/bin/node
// cubby-browser: starts the sandbox's own browser unless it runs, and prints its CDP address.
import { started } from "./start.js";

await started().then(console.log, (error) => {
  console.error(error.message);
  process.exitCode = 1;
});
