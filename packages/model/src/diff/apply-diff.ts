import { applyPatch, parsePatch, type StructuredPatch } from "diff";
import { messageOf, RespoolError } from "../errors.ts";
import type { Edit } from "../files/edit-tree.ts";
import { entrySchema, type Version } from "../files/entry.ts";
import { requireSafePath } from "../files/paths.ts";
import type { Trees } from "../files/trees.ts";
import type { Hash } from "../objects.ts";
import { contentOf } from "./format-diff.ts";
import { asText } from "./text.ts";

export const DEFAULT_FILE_MODE = 0o644;
const GIT_HEADER = /(?<=^|\n)diff --git [^\n]*\n(?:[a-z][^\n]*\n){0,8}--- [^\n]*\n\+\+\+ [^\n]*\n/g;
const ENDS_IN_SPACE = /(?<=\n)(--- |\+\+\+ )([^"\t\n]*[^\S\t\r\n])\t?(?=\n)/g;

/** The edits that a unified or git diff makes to `tree`. New content is put in the tree's objects. */
export function editsOfDiff(trees: Trees, tree: Hash, diff: string): Edit[] {
  const edits = new Map<string, Version | null>();
  const current = (path: string): Version | null => {
    const entry = edits.has(path) ? edits.get(path) : trees.entry(tree, path);
    return !entry || entry.type === "folder" ? null : entry;
  };

  for (const patch of parseDiff(diff)) {
    const [from, to] = pathsOf(patch);
    const path = to ?? from;
    if (path === null) throw badPatch("A hunk names no file.");
    if (patch.isBinary || (patch.hunks.length === 0 && /^GIT binary patch$/m.test(diff))) {
      throw badPatch(`The patch of ${path} is binary.`);
    }
    // A plain diff may name a backup as its old file, or show a new file as growing from nothing.
    const source = from === null ? null : patch.isRename || patch.isCopy ? from : path;
    const before = source === null ? null : current(source);
    if (source !== null && !before && (patch.isGit || patch.hunks.some((hunk) => hunk.oldLines > 0))) {
      throw failed(source, "there is no such file");
    }
    if (source !== path && current(path)) throw failed(path, "the file already exists");

    const content = patched(contentOf(trees.objects, before), patch, path);
    if (to === null && patch.hunks.length > 0 && content.length > 0) throw failed(path, "the file has other lines too");
    if (patch.isRename && source !== null) edits.set(source, null);
    edits.set(path, to === null ? null : versionAfter(trees, before, content, patch.newMode));
    if (!entrySchema.nullable().safeParse(edits.get(path)).success) throw failed(path, "no link can have that target");
  }
  return [...edits].map(([path, after]) => ({ path, after }));
}

function parseDiff(diff: string): StructuredPatch[] {
  let patches: StructuredPatch[];
  try {
    patches = parsePatch(withEndsQuoted(diff)).filter((patch) => patch.isGit || patch.hunks.length > 0);
  } catch (error) {
    throw badPatch(`The diff is malformed: ${messageOf(error)}.`);
  }
  if (patches.length === 0) throw badPatch("The text holds no diff.");
  return patches;
}

/** The parser trims a name, and so would patch `a` in place of `a `. It keeps a quoted one whole. */
function withEndsQuoted(diff: string): string {
  return diff.replace(GIT_HEADER, (header) => header.replace(ENDS_IN_SPACE, '$1"$2"'));
}

function pathsOf(patch: StructuredPatch): [from: string | null, to: string | null] {
  const real = (name: string | undefined, absent = false): string | null =>
    absent || name === undefined || name === "/dev/null" ? null : name;
  const [from, to] = [real(patch.oldFileName, patch.isCreate), real(patch.newFileName, patch.isDelete)];
  const prefix = (from?.startsWith("a/") ?? true) && (to?.startsWith("b/") ?? true) ? 2 : 0;
  const safe = (name: string | null): string | null => (name === null ? null : requireSafePath(name.slice(prefix)));
  return [safe(from), safe(to)];
}

function patched(content: Buffer, patch: StructuredPatch, path: string): Buffer {
  if (patch.hunks.length === 0) return content;
  const text = asText(content);
  if (text === undefined) throw failed(path, "it is not UTF-8 text");
  const result = applyPatch(text, patch, { autoConvertLineEndings: false });
  if (result === false) throw failed(path, "its lines do not match");
  return Buffer.from(result);
}

function versionAfter(trees: Trees, before: Version | null, content: Buffer, gitMode: string | undefined): Version {
  if (gitMode ? gitMode === "120000" : before?.type === "symlink")
    return { type: "symlink", target: content.toString() };
  let mode = before?.type === "file" ? before.mode : DEFAULT_FILE_MODE;
  if (gitMode) mode = gitMode === "100755" ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
  return { type: "file", hash: trees.objects.put(content), size: content.length, mode };
}

function badPatch(message: string): RespoolError {
  return new RespoolError("BAD_PATCH", message, "Send a unified diff of text files, or whole contents as `files`.");
}

function failed(path: string, reason: string): RespoolError {
  const hint = "Make the diff against the current files, or name the point it was made against as `base`.";
  return new RespoolError("PATCH_FAILED", `The diff does not apply to ${path}: ${reason}.`, hint);
}
