import { existsSync, writeFileSync } from "node:fs";
import { type Skipped, withoutGaps, writeFailed, writeTree } from "@respool/checkout";
import { type OpId, RespoolError } from "@respool/model";
import { toNeutral } from "@respool/transcripts";
import type { Call } from "../call.ts";
import { realPath } from "../host-paths.ts";
import type { Scope } from "../scope.ts";
import { readingsOf } from "../secrets/restore.ts";
import { messagesAt } from "./context.ts";

export interface Materialized {
  op: OpId;
  dir: string;
  files: number;
  context: string | null;
  skipped: Skipped[];
}

/** Writes a point's files into a new or empty folder, and its conversation to a new file. It overwrites nothing. */
export async function materialize(
  scope: Scope,
  call: Call,
  request: { at: string; dir: string; context?: string; secrets?: boolean },
): Promise<Materialized> {
  const { trees, objects } = scope.engine.store;
  const point = scope.resolve(request.at);
  const root = realPath(request.dir);
  const context = request.context === undefined ? null : realPath(request.context);
  if (context !== null && existsSync(context)) {
    throw new RespoolError(
      "IN_THE_WAY",
      `${context} already exists.`,
      "Name a new file for the conversation. Nothing was changed.",
    );
  }
  const readings = readingsOf(scope, request.secrets);
  const messages = context === null ? [] : messagesAt(scope.log.history, point, undefined, readings).map(toNeutral);
  const { tree, gaps } = await withoutGaps(scope.engine.store, point.tree, call.work);
  const entries = [...trees.entries(tree)];
  await writeTree({ root, objects, work: call.work }, entries, () => {
    try {
      if (context !== null)
        writeFileSync(context, `${JSON.stringify({ at: point.id, messages }, null, 2)}\n`, { flag: "wx" });
    } catch (error) {
      throw writeFailed(context ?? "", error);
    }
  });
  return {
    op: point.id,
    dir: root,
    files: entries.filter(([, { type }]) => type !== "folder").length,
    context,
    skipped: gaps,
  };
}
