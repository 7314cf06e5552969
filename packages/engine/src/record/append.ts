import type { Block, Message, OpId } from "@respool/model";
import { type Call, settle } from "../call.ts";
import { type ChangedPath, changedPaths } from "../changed-paths.ts";
import type { Scope } from "../scope.ts";
import { redactionWarnings } from "../secrets/tell.ts";
import { deliverResults } from "../task/deliver.ts";
import { afterCapture } from "./after-capture.ts";

export type NewMessage = Omit<Message, "content"> & { content: string | Block[] };

/** Captures, then appends a message, so that the message pins the files as they then were. */
export function append(
  scope: Scope,
  call: Call,
  { role, content, native }: NewMessage,
): Promise<{ op: OpId; changed: ChangedPath[]; warnings?: string[] }> {
  const blocks: Block[] = typeof content === "string" ? [{ type: "text", text: content }] : content;
  return afterCapture(scope, call, {}, ({ changes }) => {
    const { id } = scope.add(call.author, { kind: "message.appended", body: { role, content: blocks, native } });
    deliverResults(scope);
    return settle(call, { op: id, changed: changedPaths(changes), warnings: redactionWarnings(scope, id) });
  });
}
