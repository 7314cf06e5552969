import type { Block } from "@respool/model";
import { isObject, type Json, objectOf, parsed, stringOf, timeOf, wordOf } from "../../json.ts";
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
import { type Findings, MISSING_PARENT, type Reader, type Spoken, type Step, UNKNOWN_TYPE } from "../../read/step.ts";

export function isPiHeader(row: Json): boolean {
  return row.type === "session" && typeof row.id === "string" && "cwd" in row;
}

export function isPi(row: Json): boolean {
  return isPiHeader(row) || (row.type === "message" && isObject(row.message) && "role" in row.message);
}

/** Formats 2 and 3 are trees, whose last entry is the live one. Format 1 is a list with no ids. */
export function readPi(found: Findings): Reader {
  const steps = new Map<unknown, number>();
  return {
    *read({ text, value: entry, line }): Generator<Step> {
      if (entry.type === "session") found.session ??= stringOf(entry.id);
      if (entry.type === "session_info") found.name = stringOf(entry.name);
      if (entry.type !== "message" && objectOf(entry.message).role) found.report(line, UNKNOWN_TYPE);
      // The header is in no tree, but every branch needs it.
      let parent = entry.parentId === null ? steps.get(null) : found.last;
      if (stringOf(entry.parentId)) {
        if (!steps.has(entry.parentId)) found.report(line, MISSING_PARENT);
        parent = steps.get(entry.parentId) ?? parent;
      }
      const index = entry.firstKeptEntryIndex;
      const keepFrom = typeof index === "number" ? index : steps.get(entry.firstKeptEntryId ?? "");
      const step = found.step({
        name: stringOf(entry.id),
        parent,
        records: [text],
        time: timeOf(entry.timestamp),
        message: messageOf(entry),
        compacts: entry.type === "compaction" ? { keepFrom } : undefined,
      });
      if (entry.type === "session") steps.set(null, steps.get(null) ?? step.id);
      else if (stringOf(entry.id)) steps.set(entry.id, step.id);
      yield step;
    },
  };
}

function messageOf(entry: Json): Spoken | undefined {
  if (entry.type === "compaction" || entry.type === "branch_summary") return fromUser(textBlocks(entry.summary));
  if (entry.type === "custom_message") return fromUser(contentOf(entry));
  if (entry.type !== "message") return undefined;
  const message = objectOf(entry.message);
  switch (message.role) {
    case "assistant":
      return { role: "assistant", content: contentOf(message) };
    case "system": {
      // Pi keeps its own prompt and its list of tools in system messages that have no content.
      const content = contentOf(message);
      return content.length > 0 ? { role: "system", content } : undefined;
    }
    case "toolResult":
      return fromUser([resultBlock(message.toolCallId, contentOf(message), message.isError === true)]);
    case "bashExecution": {
      const exit = message.exitCode ? `\n(exit code ${wordOf(message.exitCode)})` : "";
      const text = `$ ${wordOf(message.command)}\n${stringOf(message.output) ?? ""}${exit}`;
      return message.excludeFromContext ? undefined : fromUser(textBlocks(text));
    }
    default:
      return fromUser([...textBlocks(message.summary), ...contentOf(message)], entry);
  }
}

function contentOf(message: Json): Block[] {
  return blocksOf(message.content, (part) => {
    switch (part.type) {
      case "text":
        return textBlocks(part.text);
      case "image":
        return imageBlocks(part.mimeType, part.data);
      case "toolCall":
        return [callBlock(part.id, part.name, part.arguments)];
      case "thinking":
        return thinkingOf(part, message);
      default:
        return standIn(part.type);
    }
  });
}

function thinkingOf({ thinking, thinkingSignature, redacted }: Json, message: Json): Block[] {
  const api = stringOf(message.api) ?? "";
  // For the Responses API, Pi keeps the whole reasoning item as the signature.
  if (api.endsWith("responses"))
    return thinkingBlocks(thinking, objectOf(parsed(stringOf(thinkingSignature) ?? "")).encrypted_content, "openai");
  const provider = /^(anthropic|google)/.exec(api)?.[0] ?? (api || stringOf(message.provider) || "unknown");
  return thinkingBlocks(thinking, thinkingSignature, provider, redacted === true);
}
