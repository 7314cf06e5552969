import type { Block } from "@respool/model";
import { type BlockOf, isUsableImage, partsOf, wordsOf } from "./blocks.ts";
import { clean } from "./clean.ts";
import type { ContextMessage } from "./context-message.ts";

/** The AI SDK's `ModelMessage`s. A reply's results share one `tool` message. */
export function toAiSdk(paired: readonly ContextMessage[]): { messages: object[] } {
  const names = new Map<string, string>();
  const partOf = (block: Block, role: ContextMessage["role"]): object => {
    if (isUsableImage(block) && role === "user")
      return { type: "image", image: block.data, mediaType: block.mediaType };
    switch (block.type) {
      case "thinking": {
        const anthropic = block.redacted ? { redactedData: block.signature } : { signature: block.signature };
        return { type: "reasoning", text: block.text, providerOptions: { anthropic } };
      }
      case "tool-call":
        names.set(block.id, block.name);
        return { type: "tool-call", toolCallId: block.id, toolName: block.name, input: block.input };
      case "tool-result":
        return { type: "tool-result", toolCallId: block.id, toolName: names.get(block.id), output: outputOf(block) };
      default:
        return { type: "text", text: wordsOf([block]) };
    }
  };

  const messages: { role: string; content: string | object[] }[] = [];
  for (const { role, content } of clean(paired, { provider: "anthropic" })) {
    const parts = content.map((block) => partOf(block, role));
    const last = messages.at(-1);
    if (role === "tool" && last?.role === role && Array.isArray(last.content)) last.content.push(...parts);
    else messages.push({ role, content: role === "system" ? wordsOf(content) : parts });
  }
  return { messages };
}

function outputOf(result: BlockOf<"tool-result">): object {
  const parts = partsOf(result);
  if (result.isError || !parts.some(isUsableImage))
    return { type: result.isError ? "error-text" : "text", value: wordsOf(parts) };
  const value = parts.map((part) =>
    isUsableImage(part)
      ? { type: "image-data", data: part.data, mediaType: part.mediaType }
      : { type: "text", text: wordsOf([part]) },
  );
  return { type: "content", value };
}
