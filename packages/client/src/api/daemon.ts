import { z } from "zod";
import { budgetWarnings } from "./common.ts";
import { pruneReply } from "./storage.ts";

export const healthReply = z.object({
  ok: z.literal(true),
  version: z.string(),
  pid: z.int(),
  host: z.string().describe("The address that it listens on."),
  stale: z.boolean().optional().describe("Its own files have been replaced since it started."),
});

export const stopReply = z.object({ pid: z.int() });

export const retireBody = z.strictObject({ pid: z.int().describe("The daemon that is meant. Any other stays.") });
export const retireReply = z.object({
  obstacle: z.string().nullable().describe("Why it stays. Null if the daemon that was meant is ending, or has ended."),
});

export const progress = z.object({
  step: z.string().describe("What is being done, such as `Capturing files`."),
  done: z.int(),
  total: z.int().nullable(),
  bytes: z.int(),
});
export const progressReply = z.object({ progress: progress.nullable() });

export const check = z.object({
  name: z.string(),
  status: z.enum(["ok", "warning", "failed"]),
  detail: z.string(),
  hint: z.string().optional(),
});
export const doctorReply = z.object({ ok: z.boolean(), checks: z.array(check) });

export const verifyBody = z.strictObject({
  rebuild: z.boolean().optional().describe("First discard all derived data, and derive it again."),
  repair: z.boolean().optional().describe("Mend what is found, and check again."),
});
const affected = z.object({
  session: z.string(),
  points: z.int().describe("How many of its points are affected."),
  first: z.string(),
  last: z.string(),
  ops: z.array(z.string()).describe("The first five."),
});
const damage = z.object({
  kind: z.enum(["database", "pack", "object", "document", "op", "index", "checkout", "cache"]),
  message: z.string(),
  hint: z.string(),
  subject: z.string().optional().describe("The hash of the object, the name of the pack, or the id of the session."),
  paths: z.array(z.string()).optional().describe("Up to five paths that need it."),
  affects: z.array(affected).optional().describe("Up to ten sessions."),
  otherSessions: z.int().optional().describe("How many more sessions it affects."),
});
export const verifyReply = z.object({
  ok: z.boolean(),
  sessions: z.int(),
  ops: z.int(),
  objects: z.int(),
  absent: z.int().describe("How many files' content is withheld or purged, which is no damage."),
  problems: z.array(damage).describe("Up to 100. After a repair, those that are left."),
  unlisted: z.int().describe("How many more problems there are."),
  repaired: z
    .array(z.object({ source: z.enum(["store", "derived", "checkout", "peer"]), message: z.string() }))
    .optional()
    .describe("What a repair did, and what it took each thing from."),
});

export const gcBody = z.strictObject({
  full: z.boolean().optional().describe("Also repack what an earlier gc packed."),
});
export const gcReply = z.object({
  bytesBefore: z.int().describe("The size of the store's files."),
  bytesAfter: z.int(),
  repacked: z.int().describe("How many objects were written again."),
  dropped: z.int().describe("How many objects nothing reached."),
  problems: z.array(z.string()).describe("What is needed, and missing or damaged."),
  removed: pruneReply.shape.removed.describe("The sessions that retention took first."),
  warnings: budgetWarnings,
});

export type GcBody = z.input<typeof gcBody>;
export type GcReply = z.infer<typeof gcReply>;
export type HealthReply = z.infer<typeof healthReply>;
export type RetireReply = z.infer<typeof retireReply>;
export type StopReply = z.infer<typeof stopReply>;
export type Progress = z.infer<typeof progress>;
export type ProgressReply = z.infer<typeof progressReply>;
export type Check = z.infer<typeof check>;
export type DoctorReply = z.infer<typeof doctorReply>;
export type VerifyBody = z.input<typeof verifyBody>;
export type VerifyReply = z.infer<typeof verifyReply>;
