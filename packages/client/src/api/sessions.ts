import { nameSchema } from "@respool/model";
import { z } from "zod";
import {
  author,
  budgetWarnings,
  changedPath,
  conflictedPath,
  count,
  cursor,
  held,
  hostPath,
  next,
  opId,
  skippedPath,
} from "./common.ts";
import { peerStatus } from "./share.ts";

export const startBody = z.strictObject({
  dir: hostPath.optional().describe("The folder to record. Without it the session is a conversation alone."),
  name: nameSchema.optional(),
  author,
});
export const startReply = z.object({
  session: z.string(),
  head: opId,
  branch: z.string(),
  dir: z.string().nullable(),
  skipped: z.array(skippedPath),
  shared: z.boolean().optional().describe("The folder is shared, so this is its shared session and no new one."),
  warnings: budgetWarnings.describe("About the store's budget, or a folder that was moved or replaced."),
});

export const relocateBody = z.strictObject({
  dir: hostPath.describe("Where the folder now is."),
  from: hostPath.optional().describe("Where it was recorded. One that was only renamed is found without this."),
});
export const relocateReply = z.object({
  from: z.string(),
  dir: z.string(),
  sessions: z.array(z.string()).describe("The sessions that go on there."),
  warnings: z.array(z.string()),
});

export const sessionsQuery = z.strictObject({
  cwd: hostPath.optional().describe("Only the sessions of the checkout that holds this path."),
  limit: count(1, 1000),
  cursor,
});
export const sessionSummary = z.object({
  id: z.string(),
  name: z.string().nullable(),
  started: z.number(),
  active: z.number().describe("When it was last written to, in milliseconds since 1970."),
  messages: z.int().describe("How many entries the conversation on `main` has."),
  checkouts: z.array(z.object({ dir: z.string(), branch: z.string() })),
  authors: z.array(z.string()).describe("Who wrote its last 500 ops, the most recent first."),
  running: z.array(z.string()).describe("The authors that hold a lease."),
  shared: z.boolean(),
  size: z
    .object({
      total: z.int().describe("The stored bytes that it needs."),
      own: z.int().describe("Those that no other session needs."),
      stale: z.boolean().describe("The store has changed since."),
    })
    .nullable()
    .describe("As `GET /v1/storage` last measured it."),
});
export const sessionsReply = z.object({ sessions: z.array(sessionSummary), next });

export const statusReply = z.object({
  session: z.string(),
  name: z.string().nullable(),
  branch: z.string(),
  head: opId,
  dir: z.string().nullable(),
  messages: z.int(),
  changed: z.array(changedPath).describe("What the next capture would record."),
  conflicts: z.array(conflictedPath),
  skipped: z.array(skippedPath),
  held,
  noisy: z
    .array(z.object({ path: z.string(), rule: z.string() }))
    .describe("Paths that change all the time, each with a rule for `.respoolignore`."),
  leases: z.array(z.object({ author: z.string(), session: z.string(), expires: z.number() })),
  shared: z.boolean(),
  paused: z.string().nullable().describe("Why nothing is exchanged until the next sync."),
  peers: z.array(peerStatus),
  reports: z
    .array(z.object({ peer: z.string(), message: z.string(), time: z.number() }))
    .describe("What peers did that was refused or ignored, newest first."),
  secrets: z
    .array(z.object({ kind: z.string(), count: z.int() }))
    .describe("The values that this home replaced by placeholders, by kind."),
  warnings: z.array(z.string()),
});

export type RelocateBody = z.input<typeof relocateBody>;
export type RelocateReply = z.infer<typeof relocateReply>;
export type StartBody = z.input<typeof startBody>;
export type StartReply = z.infer<typeof startReply>;
export type SessionsQuery = z.infer<typeof sessionsQuery>;
export type SessionSummary = z.infer<typeof sessionSummary>;
export type SessionsReply = z.infer<typeof sessionsReply>;
export type StatusReply = z.infer<typeof statusReply>;
