import { z } from "zod";
import { listOf } from "../first-fault.ts";
import { LIMITS } from "../limits.ts";
import { HASH_PATTERN } from "../objects.ts";
import { isSafePath } from "./paths.ts";

export const hashSchema = z.string().regex(HASH_PATTERN);

const file = z.object({
  type: z.literal("file"),
  hash: hashSchema,
  size: z.int().min(0),
  mode: z.int().min(0).max(0o777),
});
const symlink = z.object({
  type: z.literal("symlink"),
  target: z
    .string()
    .min(1)
    .max(LIMITS.path)
    .refine((target) => !target.includes("\0") && target.isWellFormed()),
});
const folder = z.object({ type: z.literal("folder") });
const version = z.discriminatedUnion("type", [file, symlink]);

/** An unresolved merge: its sides, and one fewer bases. `null` stands for no file. */
const conflict = z
  .object({ sides: listOf(version.nullable()).min(2), bases: listOf(version.nullable()) })
  .refine(({ sides, bases }) => sides.length === bases.length + 1 && sides[0] !== null, "malformed conflict");
const conflicted = { conflict: conflict.optional() };

export const entrySchema = z.discriminatedUnion("type", [file.extend(conflicted), symlink.extend(conflicted), folder]);

export const changeSchema = z.object({
  path: z.string().refine(isSafePath, "unsafe path"),
  before: entrySchema.nullable(),
  after: entrySchema.nullable(),
});

/** What a tree holds at a path: a file, a symlink or an empty folder. */
export type Entry = z.infer<typeof entrySchema>;
export type FileEntry = Extract<Entry, { type: "file" }>;
/** A file or symlink without conflict data. */
export type Version = z.infer<typeof version>;
export type Conflict = z.infer<typeof conflict>;
export type Change = z.infer<typeof changeSchema>;

export const EMPTY_FOLDER: Entry = { type: "folder" };

/** Whether two entries look the same on disk. */
export function sameContent(a: Entry | null, b: Entry | null): boolean {
  if (a === null || b === null) return a === b;
  if (a.type === "file") return b.type === "file" && a.hash === b.hash && a.mode === b.mode && a.size === b.size;
  if (a.type === "symlink") return b.type === "symlink" && a.target === b.target;
  return b.type === "folder";
}

export function conflictOf(entry: Entry | null): Conflict | undefined {
  return entry && entry.type !== "folder" ? entry.conflict : undefined;
}

export function sameEntry(a: Entry | null, b: Entry | null): boolean {
  if (a === b) return true;
  if (!sameContent(a, b)) return false;
  const [ours, theirs] = [conflictOf(a), conflictOf(b)];
  if (!ours || !theirs) return ours === theirs;
  return sameVersions(ours.sides, theirs.sides) && sameVersions(ours.bases, theirs.bases);
}

function sameVersions(a: (Version | null)[], b: (Version | null)[]): boolean {
  return a.length === b.length && a.every((version, index) => sameContent(version, b[index] ?? null));
}

export function invert({ path, before, after }: Change): Change {
  return { path, before: after, after: before };
}
