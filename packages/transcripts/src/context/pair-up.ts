import { type Block, pairCalls, textOf } from "@respool/model";
import type { ContextMessage } from "./context-message.ts";

export const INTERRUPTED = "Interrupted: this call has no result.";

export interface PairOptions {
  /** Whose view it is. Other authors' messages become attributed user text. */
  as?: string;
  /** Leave a call that has no result open, and do not close it as interrupted. */
  leaveOpen?: boolean;
}

type Result = Extract<Block, { type: "tool-result" }>;

/**
 * Puts a conversation in the order that every model API needs. Only assistant messages hold calls and thinking. Each
 * is followed at once by `tool` messages that hold its results and nothing else. A result with no call becomes text.
 * A message that needed none of this is passed on as it is; from the first that did, none is `unchanged` or has `native`.
 */
export function pairUp(messages: readonly ContextMessage[], { as, leaveOpen }: PairOptions = {}): ContextMessage[] {
  const isOthers = ({ author, role, summary }: ContextMessage): boolean =>
    as !== undefined && author !== as && role !== "system" && !(summary && role === "user");
  const callsOf = new Map<number, ReturnType<typeof pairCalls>>();
  const claimed = new Set<string>();
  for (const pair of pairCalls(messages)) {
    if (isOthers(messages[pair.call.message] as ContextMessage)) continue;
    callsOf.set(pair.call.message, [...(callsOf.get(pair.call.message) ?? []), pair]);
    if (pair.result) claimed.add(`${pair.result.message} ${pair.result.block}`);
  }

  const paired: ContextMessage[] = [];
  let unchanged = true;
  let expected = 0;
  /** `index` is the message that this is, or is part of. Whole messages in their own order leave the prefix as it was. */
  const emit = (message: ContextMessage, index: number, isFaithful: boolean): void => {
    unchanged &&= message.unchanged && isFaithful && (index === expected || index === expected - 1);
    expected = index + 1;
    paired.push(unchanged ? message : { ...message, unchanged, native: undefined });
  };

  for (const [index, message] of messages.entries()) {
    const own = message.content.filter((_, block) => !claimed.has(`${index} ${block}`));
    // What is left of a message whose results went to their calls must not repeat its native records.
    const rest = own.length === message.content.length ? message : { ...message, content: own, native: undefined };
    if (isOthers(message)) {
      if (own.some(({ type }) => type !== "thinking")) emit(attributed(rest), index, true);
      else if (index === expected) expected++;
    } else if (own.length > 0 || message.content.length === 0) {
      const content = own.flatMap((block) => fitted(block, message.role));
      const isFaithful = content.length === own.length && content.every((block, at) => block === own[at]);
      emit({ ...rest, role: message.role === "tool" ? "user" : message.role, content }, index, isFaithful);
    }

    const pairs = callsOf.get(index) ?? [];
    const sources = [...new Set(pairs.flatMap(({ result }) => (result ? [result.message] : [])))].sort((a, b) => a - b);
    for (const source of sources) {
      const holder = messages[source] as ContextMessage;
      const content = holder.content.filter((_, block) =>
        pairs.some(({ result }) => result?.message === source && result.block === block),
      );
      emit(
        { ...holder, role: "tool", content },
        source,
        content.length === holder.content.filter(({ type }) => type === "tool-result").length,
      );
    }
    const open = leaveOpen ? [] : pairs.filter(({ result }) => !result);
    const closing = open.map(({ call }): Result => {
      const { id } = message.content[call.block] as Extract<Block, { type: "tool-call" }>;
      return { type: "tool-result", id, content: INTERRUPTED, isError: true };
    });
    if (closing.length > 0) emit({ ...message, role: "tool", content: closing }, index, false);
  }
  return paired;
}

/** A block that its message's role cannot carry becomes text. Thinking is only ever the assistant's. */
function fitted(block: Block, role: ContextMessage["role"]): Block[] {
  if (block.type === "text" || block.type === "image") return [block];
  if (role === "assistant" && block.type !== "tool-result") return [block];
  return asText(block);
}

function asText(block: Block): Block[] {
  if (block.type === "thinking") return [];
  if (block.type === "tool-call") return [{ type: "text", text: `Called ${textOf(block)}` }];
  if (block.type !== "tool-result") return [block];
  const images = typeof block.content === "string" ? [] : block.content.filter(({ type }) => type === "image");
  return [{ type: "text", text: `${block.isError ? "Tool error" : "Tool result"}: ${textOf(block)}` }, ...images];
}

function attributed(message: ContextMessage): ContextMessage {
  const [first, ...rest] = message.content.flatMap(asText);
  const name = `[${message.author}]`;
  const opening: Block[] =
    first?.type === "text"
      ? [{ type: "text", text: `${name} ${first.text}` }]
      : [{ type: "text", text: name }, ...(first ? [first] : [])];
  return { ...message, role: "user", content: [...opening, ...rest], native: undefined };
}
