import {
  type Absence,
  diffChats,
  diffTrees,
  formatChange,
  type Hash,
  type OpId,
  RespoolError,
  visibleChanges,
} from "@respool/model";
import type { Call } from "../call.ts";
import { type ChangedPath, changedPath } from "../changed-paths.ts";
import { observe } from "../record/capture.ts";
import type { Scope } from "../scope.ts";
import { type ChatLines, chatLines } from "./chat-lines.ts";
import { isWithin, treePath } from "./tree-path.ts";

/** A reply is one string, and JavaScript's strings end near 512 MB. */
const MAX_DIFF_LENGTH = 256 * 1024 * 1024;

export interface Diff {
  from: OpId;
  to: OpId | null;
  diff: string;
  files: (ChangedPath & { insertions: number; deletions: number; binary: boolean; absent?: Absence })[];
  /** How many changed paths `limit` left out. */
  omitted?: number;
  chat?: ChatLines;
}

export interface DiffOptions {
  /** Only count. */
  stat?: boolean;
  /** Only this file, or those in this folder. */
  path?: string;
  limit?: number;
}

/** The difference between two points, or between one and the files as they are now. It records nothing. */
export async function diff(
  scope: Scope,
  call: Call,
  request: DiffOptions & { from?: string; to?: string; chat?: boolean },
): Promise<Diff> {
  const range = request.to === undefined && request.from?.includes("..") ? splitRange(request.from) : undefined;
  const [fromRef, toRef] = range ?? [request.from, request.to];
  const from = scope.resolve(fromRef);
  const to = toRef === undefined ? undefined : scope.resolve(toRef);
  const { tree } = to ?? (await scope.exclusive((folder) => observe(scope, folder, call)));
  const { history } = scope.log;
  const chat = request.chat ? chatLines(history, diffChats(history, from.chat, (to ?? scope.head).chat)) : undefined;
  return { from: from.id, to: to?.id ?? null, ...(await patchBetween(scope, call, from.tree, tree, request)), chat };
}

/** The difference between two trees. */
export async function patchBetween(
  scope: Scope,
  call: Call,
  from: Hash,
  to: Hash,
  { stat, path, limit }: DiffOptions,
): Promise<Pick<Diff, "diff" | "files" | "omitted">> {
  const { trees, objects } = scope.engine.store;
  const within = treePath(scope, path ?? ".");
  const all = visibleChanges(diffTrees(trees, from, to)).filter((change) => isWithin(change.path, within));
  const changes = all.slice(0, limit);
  const result = { diff: "", files: [] as Diff["files"], omitted: all.length - changes.length || undefined };
  call.work.begin("Comparing files", changes.length);
  for (const change of changes) {
    const { patch, ...counts } = formatChange(objects, change, !stat);
    if (result.diff.length + patch.length > MAX_DIFF_LENGTH) {
      throw new RespoolError(
        "TOO_LARGE",
        "That diff is over 256 MB.",
        "Use `--stat`, or `respool materialize` for the files.",
      );
    }
    result.diff += patch;
    result.files.push({ ...changedPath(change), ...counts });
    await call.work.advance();
  }
  return result;
}

/** `A..B`, where a missing end is `HEAD`. */
export function splitRange(range: string): [string, string] {
  const at = range.indexOf("..");
  return [range.slice(0, at) || "HEAD", range.slice(at + 2) || "HEAD"];
}
