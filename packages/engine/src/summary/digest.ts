import { type Block, textOf } from "@respool/model";
import type { Said } from "../read/context.ts";
import { tokensOfAll } from "./tokens.ts";
import { toolUses } from "./tool-uses.ts";

/** A digest's length in characters: about a tenth of what it replaces, within these bounds. */
const [SHORTEST, LONGEST] = [1000, 8000];
const SHORTEST_ITEM = 60;

/** Messages to summarise, with the paths that changed on disk while they were said. */
export interface Excerpt {
  messages: Said[];
  changed: string[];
}

/** A summary that needs no model: the requests, the conclusions, the files touched and the commands that failed. */
export function digestOf({ messages, changed }: Excerpt): string {
  const uses = toolUses(messages);
  const isRequest = (message: Said): boolean =>
    message.role === "user" && !message.summary && wordsOf(message.content) !== "";
  // A turn's conclusion is the last thing that the assistant said in it.
  const conclusions = new Map<number, string>();
  let turn = 0;
  for (const message of messages) {
    if (isRequest(message)) turn++;
    else if (message.role === "assistant" && !message.summary && wordsOf(message.content))
      conclusions.set(turn, wordsOf(message.content));
  }
  const written = new Set([
    ...changed,
    ...uses.flatMap(({ path, writes, result }) => (path && writes && !result?.isError ? [path] : [])),
  ]);
  const read = uses.flatMap(({ path, writes }) => (path && !writes && !written.has(path) ? [path] : []));
  const failed = uses.flatMap(({ call, result }) =>
    result?.isError ? [`${cut(textOf(call), 160)}: ${textOf(result).trim().slice(-200)}`] : [],
  );
  const ran = uses.filter(({ path, result }) => !path && !result?.isError).map(({ call }) => cut(textOf(call), 80));

  const sections: [title: string, share: number, items: string[]][] = [
    ["Earlier", 4, messages.filter(({ summary }) => summary).map(({ content }) => wordsOf(content))],
    ["Instructions", 3, messages.filter(({ role }) => role === "system").map(({ content }) => wordsOf(content))],
    ["Requests", 3, messages.filter(isRequest).map(({ content }) => wordsOf(content))],
    ["Conclusions", 3, [...conclusions.values()]],
    ["Files changed", 1, [...written]],
    ["Failed", 2, failed],
    ["Files read", 0.5, read],
    ["Ran", 0.5, ran],
  ];
  const filled = sections.filter(([, , items]) => items.length > 0);
  const room =
    Math.min(LONGEST, Math.max(SHORTEST, 0.4 * tokensOfAll(messages))) /
    filled.reduce((sum, [, share]) => sum + share, 0);
  const heading = `Summary of ${messages.length} earlier ${messages.length === 1 ? "message" : "messages"}.`;
  return [heading, ...filled.map(([title, share, items]) => section(title, [...new Set(items)], room * share))].join(
    "\n\n",
  );
}

/** Shortens the items to fit `room`. If even that is too long, the first and the latest are kept. */
function section(title: string, items: string[], room: number): string {
  const length = Math.max(SHORTEST_ITEM, Math.floor(room / items.length));
  const lines = items.map((item) => `- ${cut(item, length)}`);
  const average = lines.reduce((sum, line) => sum + line.length, 0) / lines.length;
  const omitted = lines.length - Math.max(3, Math.floor((1.1 * room) / average));
  if (omitted > 1) lines.splice(1, omitted, `- (${omitted} more)`);
  return `${title}:\n${lines.join("\n")}`;
}

function wordsOf(content: readonly Block[]): string {
  return content
    .flatMap((block) => (block.type === "text" ? [block.text] : []))
    .join(" ")
    .trim();
}

function cut(text: string, length: number): string {
  const line = text.slice(0, 4 * length).replace(/\s+/g, " ");
  return (line.length > length || text.length > 4 * length ? `${line.slice(0, length - 1)}…` : line).toWellFormed();
}
