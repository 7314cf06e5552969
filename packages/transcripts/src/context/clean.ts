import type { Block } from "@respool/model";
import type { ContextMessage } from "./context-message.ts";

/** OpenAI's chat API allows 40 characters in an id, and the others 64. */
const MAX_ID_LENGTH = 64;
const MAX_NAME_LENGTH = 64;

export interface CleanOptions {
  /** Whose signed thinking the reader accepts. All other thinking is left out. */
  provider?: string;
  maxIdLength?: number;
}

/**
 * Makes the blocks of a paired conversation safe for a model API: well-formed text and none of it empty, tool ids that
 * are plain and unique, inputs that are objects, and only thinking whose signature still holds. A message that is left
 * with nothing to say is dropped.
 */
export function clean(
  messages: readonly ContextMessage[],
  { provider, maxIdLength = MAX_ID_LENGTH }: CleanOptions = {},
): ContextMessage[] {
  const used = new Set<string>();
  /** The new ids of the latest assistant message's calls, by their old ones. */
  let open = new Map<string, string[]>();
  let unchanged = true;

  const newId = (id: string): string => {
    const plain = id.replace(/[^\w-]/g, "_").slice(0, maxIdLength);
    let unique = plain;
    for (let count = 2; used.has(unique); count++)
      unique = `${plain.slice(0, maxIdLength - 1 - `${count}`.length)}_${count}`;
    used.add(unique);
    open.set(id, [...(open.get(id) ?? []), unique]);
    return unique;
  };

  const cleanBlock = (block: Block): Block[] => {
    switch (block.type) {
      case "text":
        return block.text.trim() === "" ? [] : [{ ...block, text: block.text.toWellFormed() }];
      case "image":
        return block.data === "" ? [] : [block];
      case "thinking": {
        const holds =
          unchanged && block.signature && (block.provider ?? "anthropic") === provider && block.text.isWellFormed();
        return holds ? [{ ...block, signature: block.signature?.toWellFormed() }] : [];
      }
      case "tool-call": {
        const id = newId(block.id);
        // A signature covers all that came before it, so none survives a renumbering.
        unchanged &&= id === block.id;
        const isObject = typeof block.input === "object" && block.input !== null && !Array.isArray(block.input);
        const input = wellFormed(isObject ? block.input : block.input === undefined ? {} : { input: block.input });
        return [{ type: "tool-call", id, name: block.name.replace(/[^\w-]/g, "_").slice(0, MAX_NAME_LENGTH), input }];
      }
      case "tool-result": {
        const content =
          typeof block.content === "string"
            ? block.content.toWellFormed()
            : (block.content.flatMap(cleanBlock) as typeof block.content);
        return [{ ...block, id: open.get(block.id)?.shift() ?? block.id, content }];
      }
    }
  };

  const cleaned = messages.map((message): ContextMessage => {
    unchanged &&= message.unchanged;
    if (message.role === "assistant") open = new Map();
    const content = message.content.flatMap(cleanBlock);
    return { ...message, content, unchanged, native: unchanged ? message.native : undefined };
  });
  return withoutLoneThinking(withoutStaleThinking(cleaned)).filter(({ content }) => content.length > 0);
}

/** Later signatures cover a thought that is left out, so they go with it. */
function withoutStaleThinking(messages: ContextMessage[]): ContextMessage[] {
  let holds = true;
  return withoutLoneThinking(messages).map((message, index) => {
    const content = holds ? message.content : message.content.filter(({ type }) => type !== "thinking");
    holds &&= content.length === messages[index]?.content.length;
    return { ...message, content };
  });
}

/** Thinking belongs to the reply that follows it. At the end of the assistant's turn it has none. */
function withoutLoneThinking(messages: ContextMessage[]): ContextMessage[] {
  let isFollowed = false;
  return messages
    .toReversed()
    .map((message) => {
      if (message.role !== "assistant") {
        isFollowed &&= message.content.length === 0;
        return message;
      }
      const end = isFollowed
        ? message.content.length
        : 1 + message.content.findLastIndex(({ type }) => type !== "thinking");
      isFollowed ||= end > 0;
      return { ...message, content: message.content.slice(0, end) };
    })
    .reverse();
}

/** JSON with no lone surrogate in any string or key. */
export function wellFormed(value: unknown): unknown {
  if (typeof value === "string") return value.toWellFormed();
  if (Array.isArray(value)) return value.map(wellFormed);
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key.toWellFormed(), wellFormed(inner)]));
}
