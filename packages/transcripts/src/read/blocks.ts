import type { Block } from "@respool/model";
import type { BlockOf } from "../context/blocks.ts";
import { isObject, type Json, parsed, stringOf } from "../json.ts";
import { SYSTEM_MARK, SYSTEM_PREFIX } from "../write/fresh.ts";
import type { Spoken } from "./step.ts";

export function textBlocks(text: unknown): Block[] {
  return typeof text === "string" && text !== "" ? [{ type: "text", text }] : [];
}

/** Content that is a string, one part, or a list of either. */
export function blocksOf(content: unknown, readPart: (part: Json) => Block[]): Block[] {
  return [content].flat().flatMap((part) => (isObject(part) ? readPart(part) : textBlocks(part)));
}

/** Names what no block can hold. The native record still has it. */
export function standIn(kind: unknown, detail?: unknown): Block[] {
  return textBlocks(`[${[stringOf(kind) ?? "unknown", stringOf(detail)?.slice(0, 500)].filter(Boolean).join(": ")}]`);
}

export function imageBlocks(mediaType: unknown, data: unknown): Block[] {
  const isImage = typeof mediaType === "string" && mediaType.startsWith("image/") && typeof data === "string";
  return isImage ? [{ type: "image", mediaType, data }] : standIn(stringOf(mediaType) ?? "image");
}

export function imageAt(url: unknown): Block[] {
  const [prefix, mediaType] = /^data:([^;,]+)[^,]*;base64,/.exec(stringOf(url) ?? "") ?? [];
  return prefix ? imageBlocks(mediaType, stringOf(url)?.slice(prefix.length)) : standIn("image", url);
}

export function thinkingBlocks(text: unknown, signature: unknown, provider: string, redacted = false): Block[] {
  if (!stringOf(text) && !stringOf(signature)) return [];
  const block = { type: "thinking", text: stringOf(text) ?? "", signature: stringOf(signature), provider } as const;
  return [redacted ? { ...block, redacted } : block];
}

export function callBlock(id: unknown, name: unknown, input: unknown): BlockOf<"tool-call"> {
  return { type: "tool-call", id: idOf(id), name: stringOf(name) ?? "tool", input: input ?? {} };
}

/** Arguments that were written as JSON text. Text that is no JSON stays text. */
export function argumentsOf(given: unknown): unknown {
  return typeof given === "string" ? (parsed(given) ?? stringOf(given)) : given;
}

export function resultBlock(id: unknown, output: Block[], isError = false): BlockOf<"tool-result"> {
  const parts = output.filter((part) => part.type === "text" || part.type === "image");
  const [first] = parts;
  const content = parts.length > 1 || first?.type === "image" ? parts : (first?.text ?? "");
  return { type: "tool-result", id: idOf(id), content, ...(isError && { isError }) };
}

function idOf(id: unknown): string {
  return typeof id === "number" ? `${id}` : (stringOf(id) ?? "call");
}

/** What the user's side sent: results, words, or a system message that an export marked as one in `holder`. */
export function fromUser(content: Block[], holder: Json = {}): Spoken {
  const [first, ...rest] = content;
  if (holder[SYSTEM_MARK] === true && first?.type === "text" && first.text.startsWith(SYSTEM_PREFIX))
    return { role: "system", content: [...textBlocks(first.text.slice(SYSTEM_PREFIX.length)), ...rest] };
  return { role: content.every(({ type }) => type === "tool-result") ? "tool" : "user", content };
}
