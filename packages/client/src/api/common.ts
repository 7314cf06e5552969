import { ERROR_STATUS, type ErrorCode, hashSchema, LIMITS, nameSchema, roleSchema } from "@respool/model";
import { z } from "zod";

export const opId = hashSchema.describe("A full op id.");
export const ref = z
  .string()
  .min(1)
  .max(LIMITS.ref)
  .describe("An op id, a unique prefix, a label, a branch, `HEAD`, or `<ref>~n`.");
export const author = nameSchema.optional().describe("Who acts. Defaults to the user that the daemon runs as.");
export const hostPath = z
  .string()
  .min(1)
  .max(LIMITS.path)
  .refine((path) => !path.includes("\0"), "must not hold a NUL character")
  .describe("An absolute path on the daemon's machine.");
export const treePath = hostPath.describe("A path from the top of the checkout, or an absolute one inside it.");

/** Chooses where in a session a request acts. Every session route takes these, in its query or its body. */
export const where = {
  branch: nameSchema.optional().describe("The branch to act on."),
  checkout: hostPath.optional().describe("The checkout to act on: its folder, or any path in it."),
  cwd: hostPath
    .optional()
    .describe("The caller's working directory. It picks the session `current`, and one of several checkouts."),
};
export const whereSchema = z.strictObject(where);

/** A query flag: `?all`, `?all=true` and `?all=1` are all true. */
export const flag = z.stringbool({ truthy: ["", "true", "1"], falsy: ["false", "0"] }).optional();

export function count(least: number, most: number): z.ZodOptional<z.ZodType<number, string>> {
  return z
    .string()
    .regex(/^\d+$/, "expected a whole number")
    .transform(Number)
    .pipe(z.int().min(least).max(most))
    .optional();
}

export const cursor = z.string().optional().describe("The `next` of the page before.");
export const next = z.string().nullable().describe("The cursor of the next page, or null after the last.");

export const budgetWarnings = z.array(z.string()).optional().describe("Only while the store is past its budget.");
export const recordWarnings = z
  .array(z.string())
  .optional()
  .describe("Only if secrets were replaced, or the store is past its budget.");

export const WITH_SECRETS = "Put back the secrets that this home replaced by placeholders.";

export const changedPath = z.object({ path: z.string(), status: z.enum(["added", "modified", "deleted"]) });
export const skippedPath = z.object({
  path: z.string(),
  reason: z.string().describe("Why the path is left alone, in words."),
  hint: z.string().optional(),
});

export const heldPath = z.object({
  path: z.string(),
  reason: z.string().describe("Why it looks like a secret, in words."),
  versions: z.int().describe("How many of its versions peers cannot get."),
});
export const held = z.array(heldPath).describe("The files that look like secrets, and are held back from peers.");
export const heldChanges = z
  .array(heldPath)
  .optional()
  .describe("The changed files that are held back from peers, if any.");
export const absent = z
  .enum(["withheld", "purged", "purged-elsewhere"])
  .optional()
  .describe("Why this store lacks the content, if it does.");

export const conflictedPath = z.object({
  path: z.string(),
  sides: z.int(),
  authors: z.array(z.string().nullable()).optional().describe("Who wrote each side, where that is known."),
  deletedBy: z.int().optional().describe("The number of the side that deleted the file, if one did."),
});

const messageLines = z
  .object({
    count: z.int(),
    first: z.array(z.object({ op: opId, role: roleSchema, author: z.string(), preview: z.string() })),
  })
  .describe("How many messages, and the start of the first hundred.");
export const chatLines = z.object({ added: messageLines, removed: messageLines });

export const failureReply = z.object({
  error: z.object({
    code: z.enum(Object.keys(ERROR_STATUS) as ErrorCode[]),
    message: z.string(),
    hint: z.string(),
  }),
});

export type Where = z.infer<typeof whereSchema>;
export type ChangedPath = z.infer<typeof changedPath>;
export type SkippedPath = z.infer<typeof skippedPath>;
export type HeldPath = z.infer<typeof heldPath>;
export type ConflictedPath = z.infer<typeof conflictedPath>;
export type ChatLines = z.infer<typeof chatLines>;
