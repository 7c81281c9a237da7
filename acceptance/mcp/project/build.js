import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import ms from "ms";

const greeting = `Built in ${ms(60_000, { long: true })}`;

mkdirSync("dist", { recursive: true });
writeFileSync("dist/page.txt", execFileSync("hello", ["--greeting", greeting]));
