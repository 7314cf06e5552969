import type { Block, Role } from "./message.ts";

interface Spoken {
  role: Role;
  author?: string;
  content: readonly Block[];
}

/** Where a block stands in a list of messages. */
export interface Place {
  message: number;
  block: number;
}

export interface Call {
  call: Place;
  result?: Place;
}

/**
 * Each tool call of the assistant's, in order, with the result that answers it. Agents may reuse an id, so a result
 * goes to the latest open call that has it, preferring one by the same author.
 */
export function pairCalls(messages: readonly Spoken[]): Call[] {
  const calls: Call[] = [];
  const open = new Map<string, Call[]>();
  for (const [message, { role, author, content }] of messages.entries()) {
    for (const [block, item] of content.entries()) {
      if (item.type === "tool-call" && role === "assistant") {
        const call = { call: { message, block } };
        calls.push(call);
        open.set(item.id, [...(open.get(item.id) ?? []), call]);
      } else if (item.type === "tool-result") {
        const waiting = open.get(item.id) ?? [];
        const own = waiting.filter(({ call }) => messages[call.message]?.author === author);
        const candidates = own.length > 0 ? own : waiting;
        const answered = candidates.find(({ call }) => call.message === candidates.at(-1)?.call.message);
        if (!answered) continue;
        answered.result = { message, block };
        waiting.splice(waiting.indexOf(answered), 1);
      }
    }
  }
  return calls;
}

/** Messages `[start, end)`. */
export interface Span {
  start: number;
  end: number;
}

/** Cuts a conversation into units, which are never split: a reply with its thinking, all its results, and what lies between. */
export function unitsOf(messages: readonly Spoken[]): Span[] {
  const reach = messages.map(({ role, content }, index) => {
    const onlyThinks = role === "assistant" && content.length > 0 && content.every(({ type }) => type === "thinking");
    return onlyThinks && messages[index + 1]?.role === "assistant" ? index + 1 : index;
  });
  for (const { call, result } of pairCalls(messages))
    reach[call.message] = Math.max(reach[call.message] ?? 0, result?.message ?? 0);
  const units: Span[] = [];
  for (const [index, last] of reach.entries()) {
    const unit = units.at(-1);
    if (unit && index < unit.end) unit.end = Math.max(unit.end, last + 1);
    else units.push({ start: index, end: last + 1 });
  }
  return units;
}

/** The smallest span of whole units that holds `span`. */
export function widen(units: readonly Span[], { start, end }: Span): Span {
  const touched = units.filter((unit) => unit.start < end && unit.end > start);
  return { start: touched[0]?.start ?? start, end: touched.at(-1)?.end ?? end };
}
