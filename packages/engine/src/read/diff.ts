import {
  type Absence,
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

/** A reply is one string, and JavaScript's strings end near 512 MB. */
const MAX_DIFF_LENGTH = 256 * 1024 * 1024;

export interface Diff {
  from: OpId;
  to: OpId | null;
  diff: string;
  files: (ChangedPath & { insertions: number; deletions: number; binary: boolean; absent?: Absence })[];
}

/** The difference between two points, or between one and the files as they are now. It records nothing. */
export async function diff(
  scope: Scope,
  call: Call,
  request: { from?: string; to?: string; stat?: boolean },
): Promise<Diff> {
  const range = request.to === undefined && request.from?.includes("..") ? splitRange(request.from) : undefined;
  const [fromRef, toRef] = range ?? [request.from, request.to];
  const from = scope.resolve(fromRef);
  const to = toRef === undefined ? undefined : scope.resolve(toRef);
  const { tree } = to ?? (await scope.exclusive((folder) => observe(scope, folder, call)));
  return { from: from.id, to: to?.id ?? null, ...(await patchBetween(scope, call, from.tree, tree, request.stat)) };
}

/** The difference between two trees. With `stat` it only counts. */
export async function patchBetween(
  scope: Scope,
  call: Call,
  from: Hash,
  to: Hash,
  stat = false,
): Promise<Pick<Diff, "diff" | "files">> {
  const { trees, objects } = scope.engine.store;
  const result: Pick<Diff, "diff" | "files"> = { diff: "", files: [] };
  const changes = visibleChanges(diffTrees(trees, from, to));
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
