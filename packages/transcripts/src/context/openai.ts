import type { Block } from "@respool/model";
import { dataUrl, isUsableImage, only, partsOf, wordsOf } from "./blocks.ts";
import { clean } from "./clean.ts";
import type { ContextMessage } from "./context-message.ts";

const MAX_ID_LENGTH = 40;

/** The `messages` of OpenAI's Chat Completions API. It takes no thinking, and images only from the user. */
export function toOpenAi(paired: readonly ContextMessage[]): { messages: object[] } {
  const cleaned = clean(paired, { maxIdLength: MAX_ID_LENGTH });
  const images: Block[] = [];
  const messages = cleaned.flatMap(({ role, content }, index): object[] => {
    if (role === "system") return [{ role, content: wordsOf(content) }];
    if (role === "user") return [userMessage(content)];
    if (role === "assistant") {
      const calls = only(content, "tool-call").map(({ id, name, input }) => ({
        id,
        type: "function",
        function: { name, arguments: JSON.stringify(input) },
      }));
      return [{ role, content: wordsOf(content) || null, ...(calls.length > 0 && { tool_calls: calls }) }];
    }
    const results = only(content, "tool-result");
    images.push(...results.flatMap(partsOf).filter(isUsableImage));
    const answers = results.map((result) => ({ role, tool_call_id: result.id, content: wordsOf(partsOf(result)) }));
    // The results' images follow the last of them.
    return images.length === 0 || cleaned[index + 1]?.role === "tool"
      ? answers
      : [...answers, userMessage(images.splice(0))];
  });
  return { messages };
}

function userMessage(content: readonly Block[]): object {
  if (!content.some(isUsableImage)) return { role: "user", content: wordsOf(content) };
  const parts = content.map((block) =>
    isUsableImage(block)
      ? { type: "image_url", image_url: { url: dataUrl(block) } }
      : { type: "text", text: wordsOf([block]) },
  );
  return { role: "user", content: parts };
}
