import type { Block } from "@respool/model";
import { type Json, objectOf, objectsOf, stringOf } from "../json.ts";
import {
  argumentsOf,
  blocksOf,
  callBlock,
  imageAt,
  imageBlocks,
  resultBlock,
  standIn,
  textBlocks,
  thinkingBlocks,
} from "./blocks.ts";
import type { Spoken } from "./step.ts";

/** A message's content in Anthropic's API or in either of OpenAI's. Their part types do not clash. */
export function apiBlocks(content: unknown): Block[] {
  return blocksOf(content, (part) => {
    switch (part.type) {
      case "image": {
        const { media_type, data, url } = objectOf(part.source);
        return url === undefined ? imageBlocks(media_type, data) : imageAt(url);
      }
      case "image_url":
      case "input_image":
        return imageAt(objectOf(part.image_url).url ?? part.image_url);
      case "thinking":
        return thinkingBlocks(part.thinking, part.signature, "anthropic");
      case "redacted_thinking":
        return thinkingBlocks("", part.data, "anthropic", true);
      case "tool_use":
        return [callBlock(part.id, part.name, part.input)];
      case "tool_result":
        return [resultBlock(part.tool_use_id, apiBlocks(part.content), part.is_error === true)];
      case "refusal":
        return textBlocks(part.refusal);
      default:
        return typeof part.text === "string" ? textBlocks(part.text) : standIn(part.type, part.title);
    }
  });
}

/** An item of OpenAI's Responses API. Undefined for one that says nothing to another model, such as a hosted search. */
export function responseItem(item: Json): Spoken | undefined {
  const type = stringOf(item.type) ?? "message";
  if (type === "message" || type === "agent_message") {
    const role = item.role === "developer" || item.role === "system" ? "system" : "user";
    return { role: item.role === "assistant" ? "assistant" : role, content: apiBlocks(item.content) };
  }
  if (type === "reasoning") {
    const texts = [...objectsOf(item.summary), ...objectsOf(item.content)].map(({ text }) => stringOf(text));
    const content = thinkingBlocks(texts.filter(Boolean).join("\n\n"), item.encrypted_content, "openai");
    return { role: "assistant", content };
  }
  if (item.call_id === undefined || item.call_id === null) return undefined;
  if (type.endsWith("_call")) {
    const input = item.input ?? item.action ?? argumentsOf(item.arguments);
    return { role: "assistant", content: [callBlock(item.call_id, item.name ?? type.slice(0, -5), input)] };
  }
  if (!type.endsWith("_output")) return undefined;
  const output = objectOf(item.output).content ?? item.output ?? JSON.stringify(item.tools);
  return { role: "tool", content: [resultBlock(item.call_id, apiBlocks(output))] };
}
