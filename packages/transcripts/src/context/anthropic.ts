import type { Block } from "@respool/model";
import { isUsableImage, partsOf, wordsOf } from "./blocks.ts";
import { clean } from "./clean.ts";
import type { ContextMessage } from "./context-message.ts";

interface AnthropicMessage {
  role: "user" | "assistant";
  content: object[];
}

/** The `system` and `messages` of Anthropic's Messages API. Roles alternate, starting with the user. */
export function toAnthropic(paired: readonly ContextMessage[]): { system?: string; messages: AnthropicMessage[] } {
  const signed = clean(paired, { provider: "anthropic" });
  // An opening message has to be made up, and no signature covers that.
  const all = signed.find(({ role }) => role !== "system")?.role === "assistant" ? clean(paired) : signed;
  const start = all.findIndex(({ role }) => role !== "system");
  const leading = start < 0 ? all : all.slice(0, start);
  const messages: AnthropicMessage[] = [];
  for (const message of all.slice(leading.length)) {
    const role = message.role === "assistant" ? "assistant" : "user";
    const content =
      message.role === "system"
        ? [text(`[system] ${wordsOf(message.content)}`)]
        : message.content.map((block) => blockOf(block, role));
    if (messages.length === 0 && role === "assistant")
      messages.push({ role: "user", content: [text("(The conversation goes on.)")] });
    const last = messages.at(-1);
    if (last?.role === role) last.content.push(...content);
    else messages.push({ role, content });
  }
  return { system: leading.map(({ content }) => wordsOf(content)).join("\n\n") || undefined, messages };
}

function text(value: string): object {
  return { type: "text", text: value };
}

function blockOf(block: Block, role: AnthropicMessage["role"]): object {
  if (isUsableImage(block) && role === "user")
    return { type: "image", source: { type: "base64", media_type: block.mediaType, data: block.data } };
  switch (block.type) {
    case "thinking":
      return block.redacted
        ? { type: "redacted_thinking", data: block.signature }
        : { type: "thinking", thinking: block.text, signature: block.signature };
    case "tool-call":
      return { type: "tool_use", id: block.id, name: block.name, input: block.input };
    case "tool-result": {
      const parts = partsOf(block);
      // The API refuses an error that says nothing.
      const content =
        parts.length === 0
          ? "(no output)"
          : typeof block.content === "string"
            ? block.content
            : parts.map((part) => blockOf(part, "user"));
      return { type: "tool_result", tool_use_id: block.id, content, ...(block.isError && { is_error: true }) };
    }
    default:
      return text(wordsOf([block]));
  }
}
