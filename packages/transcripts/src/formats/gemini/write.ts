import { type Block, hashOf } from "@respool/model";
import { type BlockOf, isUsableImage, only, partsOf, wordsOf } from "../../context/blocks.ts";
import { dateOf } from "../../json.ts";
import { asUser, resultsOf, uuidOf, type Writer } from "../../write/fresh.ts";
import { isGeminiHeader } from "./read.ts";

/** The log form. The same rows go on in a single document. */
export const geminiWriter: Writer = {
  header: {
    accepts: isGeminiHeader,
    write: ({ seed, cwd, time }) => ({
      sessionId: uuidOf(seed),
      projectHash: hashOf(cwd),
      startTime: dateOf(time),
      lastUpdated: dateOf(time),
      kind: "main",
    }),
  },
  *rows(messages, { seed }): Generator<object> {
    const results = resultsOf(messages);
    for (const [index, message] of messages.entries()) {
      const row = { id: uuidOf(seed, index), timestamp: dateOf(message.time) };
      if (message.role === "assistant") {
        const toolCalls = only(message.content, "tool-call").map((call) => ({
          ...callOf(call, results.get(call.id)),
          timestamp: row.timestamp,
        }));
        yield { ...row, type: "gemini", content: wordsOf(message.content), ...(toolCalls.length > 0 && { toolCalls }) };
      } else if (message.role !== "tool") {
        const { content, mark } = asUser(message);
        yield { ...row, type: "user", content: content.map(partOf), ...mark };
      }
    }
  },
};

function callOf({ id, name, input }: BlockOf<"tool-call">, result: BlockOf<"tool-result"> | undefined): object {
  const parts = result ? partsOf(result) : [];
  const response = { [result?.isError ? "error" : "output"]: wordsOf(parts.filter((part) => !isUsableImage(part))) };
  return {
    id,
    name,
    args: input,
    result: [{ functionResponse: { id, name, response } }, ...parts.filter(isUsableImage).map(partOf)],
    status: result?.isError ? "error" : "success",
  };
}

function partOf(block: Block): object {
  if (isUsableImage(block)) return { inlineData: { mimeType: block.mediaType, data: block.data } };
  return { text: wordsOf([block]) };
}
