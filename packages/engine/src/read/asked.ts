import { type Block, type History, messageIn, type OpId, type Point, promptOf, textOf } from "@respool/model";
import { OUTSIDE } from "../call.ts";
import { isOfAnotherSession } from "../revert/choose.ts";

/** The kinds whose file changes are somebody's work in a turn. */
const WORK = new Set(["file.patched", "message.picked"]);

/** The prompt that asked for an op's file changes. What people and other sessions did meanwhile has none. */
export function promptBehind(history: History, edit: Point): OpId | null {
  const isAsked = WORK.has(edit.kind) && edit.author !== OUTSIDE.author && !isOfAnotherSession(history, edit);
  return isAsked ? promptOf(history, edit) : null;
}

/** The op that holds a message: a replay only names it. */
export function holderOf(history: History, op: OpId): OpId {
  if (history.point(op).kind !== "message.picked") return op;
  const { kind, body } = history.reading(op);
  return (kind === "message.picked" && body.added?.[0]?.message) || op;
}

/** A prompt's blocks, without any tool results that came with it. */
export function promptBlocks(history: History, op: OpId): Block[] {
  const content = messageIn(history.reading(holderOf(history, op)))?.content ?? [];
  return content.filter(({ type }) => type !== "tool-result");
}

export function promptText(history: History, op: OpId): string {
  return promptBlocks(history, op).map(textOf).join("\n\n");
}
