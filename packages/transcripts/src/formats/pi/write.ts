import { type Block, hashOf } from "@respool/model";
import { isUsableImage, only, partsOf, wordsOf } from "../../context/blocks.ts";
import type { ContextMessage } from "../../context/context-message.ts";
import { dateOf } from "../../json.ts";
import { asUser, uuidOf, type Writer } from "../../write/fresh.ts";
import { isPiHeader } from "./read.ts";

const NO_COST = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const NO_USAGE = { ...NO_COST, totalTokens: 0, cost: { ...NO_COST, total: 0 } };

/** It takes no thinking: Pi sends that as plain text unless it knows that the present model wrote it. */
export const piWriter: Writer = {
  header: {
    accepts: isPiHeader,
    write: ({ seed, time, cwd }) => ({ type: "session", version: 3, id: uuidOf(seed), timestamp: dateOf(time), cwd }),
  },
  isLink: (row) => row.type !== "session",
  *rows(messages, { seed }, { header, last }): Generator<object> {
    const hasIds = typeof header.version === "number" && header.version > 1;
    const names = new Map<string, string>();
    let parentId = last?.id ?? null;
    for (const message of messages) {
      for (const body of bodiesOf(message, names)) {
        const id = hashOf(`${seed} ${parentId}`).slice(0, 16);
        yield {
          type: "message",
          ...(hasIds && { id, parentId }),
          timestamp: dateOf(message.time),
          message: { ...body, timestamp: message.time },
          ...asUser(message).mark,
        };
        parentId = id;
      }
    }
  },
};

/** `names` gathers each call's tool, which its result repeats. */
export function bodiesOf(message: ContextMessage, names: Map<string, string>): object[] {
  const { role, content } = message;
  if (role === "tool") {
    return only(content, "tool-result").map((result) => ({
      role: "toolResult",
      toolCallId: result.id,
      toolName: names.get(result.id),
      content: partsOf(result).map((block) => partOf(block, true)),
      isError: result.isError ?? false,
    }));
  }
  if (role !== "assistant") return [{ role: "user", content: asUser(message).content.map((b) => partOf(b, true)) }];
  const calls = only(content, "tool-call");
  for (const { id, name } of calls) names.set(id, name);
  const origin = { api: "respool", provider: "respool", model: "unknown", usage: NO_USAGE };
  const parts = content.map((block) => partOf(block, false));
  return [{ role, content: parts, ...origin, stopReason: calls.length > 0 ? "toolUse" : "stop" }];
}

function partOf(block: Block, takesImages: boolean): object {
  if (takesImages && isUsableImage(block)) return { type: "image", data: block.data, mimeType: block.mediaType };
  if (block.type === "tool-call") return { type: "toolCall", id: block.id, name: block.name, arguments: block.input };
  return { type: "text", text: wordsOf([block]) };
}
