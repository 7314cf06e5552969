import { gistOf, type OpId, type Role } from "@respool/model";
import { pinned } from "../rewrite/pin.ts";
import type { Scope } from "../scope.ts";
import { tokensOf, tokensOfAll, tokensOfBlock } from "../summary/tokens.ts";
import { toolUses } from "../summary/tool-uses.ts";
import { countMessages, messagesAt, type Said } from "./context.ts";

export interface Stats {
  at: OpId;
  tokens: number;
  /** About how many older messages `last` left out. */
  earlier?: number;
  /** Largest first. */
  kinds: { name: string; tokens: number }[];
  /** In order. `turn` counts from 1, and grows at each user message. */
  messages: { op: OpId; role: Role; turn: number; tokens: number; pinned: boolean; preview: string }[];
}

/** Where a conversation's tokens go. With `last`, only that many of its newest messages are counted. */
export function stats(scope: Scope, { at, last }: { at?: string; last?: number }): Stats {
  const point = scope.resolve(at);
  const messages = messagesAt(scope.log.history, point, last);
  const earlier = messages.length === last ? countMessages(scope.log.history, point) - last : 0;
  const pins = pinned(scope);
  const tools = new Map(toolUses(messages).map(({ call, result }) => [result, call.name]));
  const kinds = new Map<string, number>();
  const count = (name: string, tokens: number): unknown => kinds.set(name, (kinds.get(name) ?? 0) + tokens);

  let turn = 0;
  const rows = messages.map((message) => {
    const { op, role, content, entry } = message;
    let framing = tokensOf(message);
    for (const block of content) {
      const name =
        block.type === "tool-result"
          ? `results of ${tools.get(block) ?? "tools"}`
          : block.type === "text"
            ? speaker(message)
            : NAMES[block.type];
      count(name, tokensOfBlock(block));
      framing -= tokensOfBlock(block);
    }
    count("framing", framing);
    if (role === "user" && !message.summary && content.some(({ type }) => type !== "tool-result")) turn++;
    return {
      op,
      role,
      turn: Math.max(1, turn),
      tokens: tokensOf(message),
      pinned: pins.has(entry.message),
      preview: gistOf(content),
    };
  });
  const sorted = [...kinds].map(([name, tokens]) => ({ name, tokens })).sort((a, b) => b.tokens - a.tokens);
  return { at: point.id, tokens: tokensOfAll(messages), earlier: earlier || undefined, kinds: sorted, messages: rows };
}

const NAMES = { image: "images", thinking: "thinking", "tool-call": "tool calls" };

function speaker({ role, summary }: Said): string {
  return summary ? "summaries" : role;
}
