import {
  afterEdit,
  DEFAULT_FILE_MODE,
  diffTrees,
  type Edit,
  editsOfDiff,
  editTree,
  type Hash,
  mergeTrees,
  type OpId,
  RespoolError,
  requireSafePath,
  type Trees,
} from "@respool/model";
import type { Call } from "../call.ts";
import type { ChangedPath } from "../changed-paths.ts";
import { type ConflictedPath, conflictedPaths } from "../read/conflicts.ts";
import type { Scope } from "../scope.ts";
import { type Moved, move } from "./move.ts";

type Content = ({ text: string } | { base64: string }) & { mode?: number };

export interface PatchRequest {
  diff?: string;
  files?: Record<string, Content | null>;
  /** The point that the changes were made against. Defaults to the present. */
  base?: string;
}

export interface Patched {
  op: OpId;
  changed: ChangedPath[];
  conflicts: ConflictedPath[];
}

/** Changes files by a diff or by their new contents, in the log and the checkout together. Work since `base` is merged. */
export function patch(scope: Scope, call: Call, { diff, files = {}, base }: PatchRequest): Promise<Patched> {
  const { trees } = scope.engine.store;
  return move(scope, call, undefined, () => {
    const baseTree = base === undefined ? undefined : scope.resolve(base).tree;
    return (present) => {
      const from = baseTree ?? present.tree;
      const written = diff === undefined ? editsOfFiles(trees, from, files) : editsOfDiff(trees, from, diff);
      const edits = written.map(({ path, after }) => ({
        path,
        after: afterEdit(trees.objects, trees.entry(from, path), after),
      }));
      const to = editTree(trees, from, edits, (path) => {
        throw new RespoolError(
          "PATCH_FAILED",
          `${path} cannot be both a file and a folder.`,
          "Delete one of them in the same patch.",
        );
      });
      const tree = mergeTrees(trees, from, present.tree, to);
      const changes = diffTrees(trees, present.tree, tree);
      const commit = ({ changed }: Moved): Patched => ({
        op: scope.add(call.author, { kind: "file.patched", body: { changes } }).id,
        changed,
        conflicts: conflictedPaths(trees, tree),
      });
      return { changes, whole: true, commit };
    };
  });
}

function editsOfFiles(trees: Trees, tree: Hash, files: Record<string, Content | null>): Edit[] {
  return Object.entries(files).map(([path, content]) => {
    const before = trees.entry(tree, requireSafePath(path));
    if (content === null) return { path, after: null };
    const bytes = "text" in content ? Buffer.from(content.text) : Buffer.from(content.base64, "base64");
    const mode = content.mode ?? (before?.type === "file" ? before.mode : DEFAULT_FILE_MODE);
    return { path, after: { type: "file", hash: trees.objects.put(bytes), size: bytes.length, mode } };
  });
}
