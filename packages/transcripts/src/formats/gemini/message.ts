import { type Block, hashOf } from "@respool/model";
import { isObject, type Json, objectOf, objectsOf, stringOf, wordOf } from "../../json.ts";
import {
  blocksOf,
  callBlock,
  fromUser,
  imageBlocks,
  resultBlock,
  standIn,
  textBlocks,
  thinkingBlocks,
} from "../../read/blocks.ts";
import type { Spoken } from "../../read/step.ts";

/** Parts that Gemini puts in the user's name: its description of the folder, and what hooks add. */
const INJECTED = /^<(session_context|hook_context)>.*<\/\1>\s*$/s;
/** Respool's own notice, at the end of a tool's output. Gemini escapes any `<` in it. */
const NOTICE = /<hook_context>[^<]*\[Respool\] [^<]*<\/hook_context>$/;

/** The messages of one row. A reply's row also holds its results. Notices, such as `info` rows, hold none. */
export function messagesOf(row: Json): Spoken[] {
  const said = partBlocks(row.content);
  if (row.type === "user") return [fromUser(said.filter(isSaid), row)];
  if (row.type !== "gemini") return [];

  const thoughts = objectsOf(row.thoughts).flatMap(({ subject, description }) =>
    thinkingBlocks([subject, description].filter(stringOf).join("\n\n"), undefined, "google"),
  );
  const calls = objectsOf(row.toolCalls);
  const own = said.filter((block) => block.type !== "tool-call" || !calls.some(({ id }) => id === block.id));
  const made = calls.map(({ id, name, args }) => callBlock(id ?? name, name, args));
  return [
    { role: "assistant", content: [...(own.some(({ type }) => type === "thinking") ? [] : thoughts), ...own, ...made] },
    { role: "tool", content: calls.flatMap(resultOf) },
  ];
}

/** Tells a row from its neighbours, and is the same for a copy of it. Empty if it holds nothing but results. */
export function gistOf(row: Json): string {
  const blocks = messagesOf(row)[0]?.content ?? [];
  const words = blocks.flatMap((block) => {
    if (block.type === "tool-result" || block.type === "thinking") return [];
    return block.type === "text" ? block.text.trim() : block.type === "tool-call" ? block.name : block.type;
  });
  return words.length > 0 ? hashOf(`${wordOf(row.type)} ${words.join("")}`) : "";
}

/** Whether a reply has calls, and the result of each. Only then is it known to be whole. */
export function isAnswered(reply: Json): boolean {
  const calls = objectsOf(reply.toolCalls);
  return calls.length > 0 && calls.every(({ result }) => result !== undefined && result !== null);
}

function isSaid(block: Block): boolean {
  return block.type !== "text" || !INJECTED.test(block.text);
}

function withoutNotice(text: string): string {
  return text.endsWith("</hook_context>") ? text.replace(NOTICE, "").trimEnd() : text;
}

function resultOf({ id, name, result, status }: Json): Block[] {
  if (result === undefined || result === null) return [];
  const parts = partBlocks(result);
  const responses = parts.filter((part) => part.type === "tool-result");
  // Each of several parallel calls may list the responses to all of them.
  const own = responses.find((response) => response.id === id) ?? responses[0];
  const output = typeof own?.content === "string" ? textBlocks(own.content) : (own?.content ?? []);
  return [resultBlock(id ?? name, [...output, ...parts], own?.isError || status === "error" || status === "cancelled")];
}

function partBlocks(content: unknown): Block[] {
  return blocksOf(content, (part) => {
    const { functionCall: call, functionResponse: answer, inlineData: inline } = part;
    if (isObject(call)) return [callBlock(call.id ?? call.name, call.name, call.args)];
    if (isObject(inline)) return imageBlocks(inline.mimeType, inline.data);
    if (isObject(answer)) {
      const { output, error } = objectOf(answer.response);
      const text = output ?? error ?? answer.response;
      const words = textBlocks(typeof text === "string" ? withoutNotice(text) : JSON.stringify(text));
      return [resultBlock(answer.id ?? answer.name, [...words, ...partBlocks(answer.parts)], Boolean(error))];
    }
    if (part.thought) return thinkingBlocks(part.text, part.thoughtSignature, "google");
    return typeof part.text === "string" ? textBlocks(part.text) : standIn(Object.keys(part)[0]);
  });
}
