import { escaped } from "@respool/model/unsafe-text";

const DAY = 86_400_000;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are a terminal's colour codes.
const COLOURS = /\x1b\[[\d;]*m/g;

export function short(id: string): string {
  return id.slice(0, 8);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Such as `12.3k`. */
export function roughly(count: number): string {
  return count.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 }).toLowerCase();
}

/** The time of day if it is today's, and otherwise the date. */
export function briefTime(time: number): string {
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) return "";
  if (date.toDateString() === new Date().toDateString())
    return date.toLocaleTimeString([], { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  return date.toLocaleDateString([], { month: "short", day: "numeric" });
}

export function fullTime(time: number): string {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? "" : date.toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
}

export function ago(time: number): string {
  const past = Date.now() - time;
  if (past < 60_000) return "just now";
  if (past < 3_600_000) return `${Math.floor(past / 60_000)} min ago`;
  if (past < DAY) return `${counted(Math.floor(past / 3_600_000), "hour")} ago`;
  return past < 14 * DAY ? `${counted(Math.floor(past / DAY), "day")} ago` : briefTime(time);
}

/** Recorded text of several lines, with the characters that would hide or reorder it spelled out. */
export function visible(text: string): string {
  return text.split(/\r?\n/).map(escaped).join("\n");
}

export function withoutColours(text: string): string {
  return text.replace(COLOURS, "");
}

export function fileName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Joins class names, and leaves out those that do not apply. */
export function classes(...names: (string | false | undefined)[]): string {
  return names.filter(Boolean).join(" ");
}

export { escaped };
