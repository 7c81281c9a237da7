import { serverNow } from "../api/client";

export function bytes(count: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const unit = Math.min(Math.floor(Math.log2(Math.max(count, 1)) / 10), units.length - 1);
  const value = count / 1024 ** unit;
  return `${Number(value.toFixed(value < 10 ? 1 : 0))} ${units[unit]}`;
}

/** In its two largest units, such as 3m 12s. */
export function duration(ms: number): string {
  if (ms < 1000) return ms > 0 ? `${Math.round(ms)}ms` : "0s";
  const seconds = Math.floor(ms / 1000);
  const parts = [
    `${Math.floor(seconds / 86_400)}d`,
    `${Math.floor(seconds / 3600) % 24}h`,
    `${Math.floor(seconds / 60) % 60}m`,
    `${seconds % 60}s`,
  ];
  const first = parts.findIndex((part) => !part.startsWith("0"));
  return parts
    .slice(first, first + 2)
    .filter((part) => !part.startsWith("0"))
    .join(" ");
}

/** Such as 3m ago, or in 2h. */
export function relative(instant: string): string {
  const ahead = Date.parse(instant) - serverNow();
  if (Math.abs(ahead) < 5000) return "just now";
  const [largest] = duration(Math.abs(ahead) * 1.001).split(" ");
  return ahead > 0 ? `in ${largest}` : `${largest} ago`;
}

const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

export const moment = (instant: string) => MOMENT.format(new Date(instant));
export const clock = (instant: string) => CLOCK.format(new Date(instant));

/** The server's sentences give instants in UTC, for programs too. */
export const inLocalTime = (sentence: string) =>
  sentence.replace(/\d{4}-\d\d-\d\dT[\d:.]{8,18}Z/g, (instant) =>
    Number.isNaN(Date.parse(instant)) ? instant : moment(instant),
  );

export function count(number: number, noun: string, plural = `${noun}s`): string {
  return `${number.toLocaleString()} ${number === 1 ? noun : plural}`;
}

/** timed_out as Timed out. */
export function words(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: They are what it looks for.
const ESCAPES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([0-~])/g;

/** Output without a terminal's colour codes, and with only the last state of a progress bar. */
export function readable(output: string): string {
  return output
    .replace(ESCAPES, "")
    .split("\n")
    .map((line) => line.split("\r").findLast(Boolean) ?? "")
    .join("\n");
}

export const shortId = (id: string) => id.slice(0, 12);
