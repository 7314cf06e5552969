import { blockSchema, nameSchema, nativeSchema, roleSchema } from "@respool/model";
import { z } from "zod";
import {
  author,
  changedPath,
  conflictedPath,
  heldChanges,
  opId,
  recordWarnings,
  ref,
  skippedPath,
  where,
} from "./common.ts";

export const messageBody = z.strictObject({
  ...where,
  role: roleSchema,
  content: z.union([z.string(), z.array(blockSchema)]),
  native: nativeSchema.optional(),
  author,
});
export const messageReply = z.object({
  op: opId,
  changed: z.array(changedPath).describe("What was captured just before the message."),
  held: heldChanges,
  warnings: recordWarnings,
});

export const checkpointBody = z.strictObject({
  ...where,
  label: nameSchema.optional(),
  scan: z.boolean().optional().describe("Look at every file, whatever the watcher says."),
  author,
});
export const checkpointReply = z.object({
  op: opId,
  changed: z.array(changedPath),
  skipped: z.array(skippedPath),
  held: heldChanges,
  warnings: recordWarnings,
});

const mode = z.int().min(0).max(0o777).optional().describe("Permission bits. Defaults to the file's present ones.");
const fileContent = z.union([
  z.strictObject({ text: z.string(), mode }),
  z.strictObject({ base64: z.base64(), mode }),
  z.null(),
]);
const contents = z.record(z.string(), fileContent);
// Zod drops this one key without a word.
const files = z.preprocess((given: z.input<typeof contents>, context) => {
  if (Object.hasOwn(given ?? {}, "__proto__")) context.addIssue("a file called __proto__ can only be sent as a `diff`");
  return given;
}, contents);
export const patchBody = z
  .strictObject({
    ...where,
    diff: z.string().optional().describe("A unified or git diff of text files."),
    files: files.optional().describe("New contents by path; null deletes."),
    base: ref.optional().describe("The point that the changes were made against."),
    author,
  })
  .refine(({ diff, files }) => (diff === undefined) !== (files === undefined), "give either `diff` or `files`");
export const patchReply = z.object({
  op: opId,
  changed: z.array(changedPath),
  conflicts: z.array(conflictedPath),
  held: heldChanges,
});

const ttl = z.number().positive().max(86_400).optional().describe("Seconds until the lease expires. Defaults to 600.");
export const leaseBody = z.strictObject({ ...where, author, ttl });
export const renewBody = z.strictObject({ ...where, ttl });
export const leaseReply = z.object({ lease: z.string(), expires: z.number(), head: opId });
export const releaseReply = z.object({ head: opId, changed: z.array(changedPath), held: heldChanges });

export type MessageBody = z.input<typeof messageBody>;
export type MessageReply = z.infer<typeof messageReply>;
export type CheckpointBody = z.input<typeof checkpointBody>;
export type CheckpointReply = z.infer<typeof checkpointReply>;
export type PatchBody = z.input<typeof patchBody>;
export type PatchReply = z.infer<typeof patchReply>;
export type LeaseBody = z.input<typeof leaseBody>;
export type RenewBody = z.input<typeof renewBody>;
export type LeaseReply = z.infer<typeof leaseReply>;
export type ReleaseReply = z.infer<typeof releaseReply>;
