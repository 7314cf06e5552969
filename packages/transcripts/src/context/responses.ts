import type { Block } from "@respool/model";
import { dataUrl, isUsableImage, partsOf, wordsOf } from "./blocks.ts";
import { clean } from "./clean.ts";
import type { ContextMessage } from "./context-message.ts";

/** The `input` items of OpenAI's Responses API. */
export function toResponses(paired: readonly ContextMessage[]): { messages: object[] } {
  return { messages: clean(paired, { provider: "openai" }).flatMap(responseItems) };
}

/** The items of one message that has been paired and cleaned. */
export function responseItems({ role, content }: Pick<ContextMessage, "role" | "content">): object[] {
  if (role === "user" || role === "system")
    return [{ type: "message", role, content: content.map((block) => inputPart(block, role === "user")) }];
  return content.map((block) => {
    switch (block.type) {
      case "thinking":
        return {
          type: "reasoning",
          summary: block.text ? [{ type: "summary_text", text: block.text }] : [],
          encrypted_content: block.signature,
        };
      case "tool-call":
        return { type: "function_call", call_id: block.id, name: block.name, arguments: JSON.stringify(block.input) };
      case "tool-result": {
        const parts = partsOf(block);
        return {
          type: "function_call_output",
          call_id: block.id,
          output: parts.some(isUsableImage) ? parts.map((part) => inputPart(part, true)) : wordsOf(parts),
        };
      }
      default:
        return { type: "message", role: "assistant", content: [{ type: "output_text", text: wordsOf([block]) }] };
    }
  });
}

function inputPart(block: Block, takesImages: boolean): object {
  return takesImages && isUsableImage(block)
    ? { type: "input_image", image_url: dataUrl(block) }
    : { type: "input_text", text: wordsOf([block]) };
}
