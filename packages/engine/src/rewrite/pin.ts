import { comparePoints, conversationAt, type OpId, RespoolError } from "@respool/model";
import { type Call, settle } from "../call.ts";
import { afterCapture } from "../record/after-capture.ts";
import type { Scope } from "../scope.ts";
import { namesTip } from "./range.ts";

/** Keeps a message out of automatic compaction, on every branch, or with `false` lets it in again. */
export async function pin(scope: Scope, call: Call, ref: string, pins: boolean): Promise<{ op: OpId; message: OpId }> {
  const point = scope.resolve(ref);
  const [last] = conversationAt(scope.log.history, point, 1);
  const shown = conversationAt(scope.log.history, scope.head).find(
    ({ op, entry }) => op === point.id || entry.message === point.id,
  );
  const message = namesTip(scope, ref) ? last : (shown ?? (last?.op === point.id ? last : undefined));
  if (!message)
    throw new RespoolError(
      "UNKNOWN_REF",
      `"${ref}" is no message.`,
      "`respool context` shows the messages. `HEAD~0` is the last.",
    );
  return afterCapture(scope, call, {}, () => {
    const { id } = scope.add(call.author, {
      kind: pins ? "context.pinned" : "context.unpinned",
      body: { pins: message.entry.message },
    });
    return settle(call, { op: id, message: message.op });
  });
}

/** The pinned messages. Of several ops about one message, the causally latest decides. */
export function pinned({ log: { history, index } }: Scope): Set<OpId> {
  const messages = new Set<OpId>();
  for (const { id } of [...index.ofKinds(["context.pinned", "context.unpinned"])]
    .map((op) => history.point(op))
    .sort(comparePoints)) {
    const { kind, body } = history.reading(id);
    if (kind === "context.pinned") messages.add(body.pins);
    if (kind === "context.unpinned") messages.delete(body.pins);
  }
  return messages;
}
