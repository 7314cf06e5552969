import type { Block, NeutralMessage } from "@respool/client";
import { textOf } from "@respool/model/preview";
import { indented } from "../terminal/layout.ts";
import { bold, cyan, dim, line, red, type Text } from "../terminal/text.ts";
import { ROLES, SUMMARY } from "./op.ts";
import { opId } from "./words.ts";

/** A conversation in full, oldest message first. */
export function* conversationLines(messages: readonly NeutralMessage[]): Generator<Text> {
  for (const [at, { op, role, author, content, summary }] of messages.entries()) {
    if (at > 0) yield "";
    yield line`${opId(op)} ${summary ? SUMMARY : ROLES[role]} ${dim(`(${author})`)}`;
    yield* contentLines(content);
  }
}

/** A message's blocks in full. They are indented, so that no text can pass for a heading or a patch. */
export function contentLines(content: readonly Block[]): Text[] {
  return indented(content.flatMap(blockLines), 4);
}

function blockLines(block: Block): Text[] {
  switch (block.type) {
    case "text":
      return linesOf(block.text);
    case "thinking":
      return [dim("[thinking]"), ...linesOf(block.text).map(dim)];
    case "image":
      return [dim(textOf(block))];
    case "tool-call":
      return [cyan(line`→ ${bold(block.name)}`), ...indented(inputLines(block.input))];
    case "tool-result":
      return [block.isError ? red("← error") : cyan("← result"), ...indented(linesOf(textOf(block)))];
  }
}

/** A field to a line, with text of several lines laid out as it was written. */
function inputLines(input: unknown): Text[] {
  if (input === undefined) return [];
  if (typeof input !== "object" || input === null || Array.isArray(input)) return [JSON.stringify(input)];
  return Object.entries(input).flatMap(([name, value]: [string, unknown]) => {
    const lines = typeof value === "string" ? linesOf(value) : [JSON.stringify(value)];
    return lines.length === 1 ? [line`${dim(`${name}:`)} ${lines}`] : [dim(`${name}:`), ...indented(lines)];
  });
}

function linesOf(text: string): string[] {
  return text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
}
