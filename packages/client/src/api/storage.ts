import { byteCount } from "@respool/model";
import { z } from "zod";
import { author, budgetWarnings, flag, hostPath, opId, skippedPath, treePath, where } from "./common.ts";
import { sessionSummary } from "./sessions.ts";

const FORCE = "Remove it even if it is shared, is recording an agent, or has worktrees.";

export const storageQuery = z.strictObject({
  exact: flag.describe("Wait until every size is up to date. Otherwise it waits a second at most."),
});
export const storageReply = z.object({
  bytes: z.int().describe("What the store's files take."),
  budget: z.int().nullable(),
  largest: z
    .array(z.object({ dir: z.string().nullable(), path: z.string(), bytes: z.int(), rule: z.string() }))
    .describe("The paths whose versions take most, each with a rule for `.respoolignore`."),
  warnings: z.array(z.string()),
});

export const removeSessionQuery = z.strictObject({
  force: flag.describe(FORCE),
  dryRun: flag,
  after: z
    .string()
    .optional()
    .describe("With `dryRun`: the ids of sessions to count as removed already, with commas between."),
});
export const removedSession = sessionSummary.extend({
  forgotten: z.array(z.string()).describe("The folders that had no other session, and are no longer recorded."),
  unguarded: z.array(z.string()).describe("Those of them that had guards or protections."),
  uses: z.array(z.string()).describe("What `force` overruled."),
});

export const archiveBody = z.strictObject({
  ...where,
  file: hostPath,
  overwrite: z.boolean().optional(),
  remove: z.boolean().optional().describe("Remove the session once the file has been read back."),
  force: z.boolean().optional().describe(FORCE),
});
export const archiveReply = z.object({
  session: z.string(),
  file: z.string(),
  bytes: z.int(),
  ops: z.int(),
  objects: z.int(),
  absent: z.int().describe("How many versions of files it lacks, being withheld or purged."),
  removed: removedSession.nullable(),
});

export const restoreBody = z.strictObject({
  file: hostPath,
  dir: hostPath.optional().describe("A folder to attach. An empty or new one gets the files; any other keeps its own."),
  author,
});
export const restoreReply = z.object({
  session: z.string(),
  name: z.string().nullable(),
  branch: z.string(),
  head: opId,
  created: z.boolean().describe("False if the home had the session already."),
  added: z.int().describe("How many ops were new here."),
  dir: z.string().nullable(),
  others: z.array(z.string()).describe("The session's other folders, which follow whatever it gained."),
  differing: z.int().describe("How many paths in a folder with files of its own differ from the archived ones."),
  skipped: z
    .array(skippedPath)
    .describe("What `status` lists as skipped, if a path could not be written. Otherwise empty."),
  warnings: budgetWarnings,
});

export const pruneBody = z.strictObject({
  maxAgeDays: z.number().positive().optional().describe("With neither rule, those of config.json apply."),
  maxSize: byteCount.optional().describe("Bytes, or a size such as `2 GB`."),
  dryRun: z.boolean().optional(),
  only: z.array(z.string()).optional().describe("Remove none but these sessions, such as those of a dry run."),
});
export const pruneReply = z.object({
  rules: z.object({ maxAgeDays: z.number().optional(), maxSize: z.int().optional() }),
  removed: z.array(removedSession.extend({ rule: z.enum(["age", "size"]) })),
  spared: z.array(z.object({ id: z.string(), reason: z.string() })).describe("Those that a rule would have taken."),
});

export type StorageQuery = z.infer<typeof storageQuery>;
export type StorageReply = z.infer<typeof storageReply>;
export type RemoveSessionQuery = z.infer<typeof removeSessionQuery>;
export type RemovedSession = z.infer<typeof removedSession>;
export type ArchiveBody = z.input<typeof archiveBody>;
export type ArchiveReply = z.infer<typeof archiveReply>;
export type RestoreBody = z.input<typeof restoreBody>;
export type RestoreReply = z.infer<typeof restoreReply>;
export type PruneBody = z.input<typeof pruneBody>;
export type PruneReply = z.infer<typeof pruneReply>;

export const purgeBody = z.strictObject({
  ...where,
  path: treePath.describe("A file, or a folder for all of its files."),
  dryRun: z.boolean().optional().describe("Only say what would be erased."),
  author,
});
export const purgeReply = z.object({
  path: z.string(),
  dryRun: z.boolean(),
  versions: z.int().describe("How many versions the store had."),
  bytes: z.int().describe("Their sizes together."),
  sessions: z.array(z.string()).describe("The sessions whose points have that content."),
  copies: z.array(z.string()).describe("Other paths that had the same content, and lose it too."),
  onDisk: z.array(z.string()).describe("Files in checkouts, which stay, and are left alone from now on."),
  shared: z.array(z.string()).describe("The sessions among them whose peers keep what they have."),
  kept: z.int().describe("How many chunks stay, because other files have the same bytes."),
  warnings: z.array(z.string()),
});
export type PurgeBody = z.input<typeof purgeBody>;
export type PurgeReply = z.infer<typeof purgeReply>;
