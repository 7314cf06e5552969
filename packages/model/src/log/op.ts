import { z } from "zod";
import { messageSchema, nativeSchema } from "../chat/message.ts";
import { changeSchema, hashSchema } from "../files/entry.ts";
import { listOf } from "../first-fault.ts";
import { LIMITS } from "../limits.ts";
import type { Hash } from "../objects.ts";

/** The SHA-256 of an op's text. */
export type OpId = Hash;

export const OP_VERSION = 1;

/** An author, branch, label or kind: one line of printable text. */
export const nameSchema = z
  .string()
  .min(1)
  .max(LIMITS.name)
  .refine((name) => !/\p{Cc}/u.test(name) && name.isWellFormed(), "must be printable text on one line");

const positionId = z.string().regex(/^[0-9a-f]{64}(:\d{1,9})?$/);

/** `true` if placeholders stand for secrets in its texts. Any value is valid, as it is to a version that knows no such field. */
const redacted = { redacted: z.unknown().optional() };

/** What every op but a message does. The fold reads these fields and no others, so an unknown kind still applies. */
export const effectSchema = z.object({
  /** A message of the op's own, such as a summary. */
  message: messageSchema.optional(),
  /** Entries added. `message` defaults to the op's own, and `position` to the message's own. `end` is a new position. */
  added: listOf(
    z.object({ message: hashSchema.optional(), position: positionId.or(z.literal("end")).optional() }),
  ).optional(),
  /** Entries removed. `position` and `by` default to the message's own. */
  removed: listOf(
    z.object({ message: hashSchema, position: positionId.optional(), by: hashSchema.optional() }),
  ).optional(),
  changes: listOf(changeSchema).optional(),
  /** The tree at this op. The first op names it; on any other it is a check. */
  tree: hashSchema.optional(),
  ...redacted,
});

export const gitStateSchema = z.object({ branch: z.string().nullable(), commit: z.string().nullable() });

/** Where git stood in one folder. `folder` is a random id, since paths stay on their machine. */
const gitNote = gitStateSchema.extend({ folder: z.string() });

export const partSchema = z.enum(["files", "chat"]);

/** Names the transcript record that an op was imported from. Such a point has no record of the files. */
const imported = { imported: z.string().optional() };
/** An agent's own records that hold no message. */
const native = { native: nativeSchema.optional() };
/** On the last op of an action that took several: the point before the first. They are undone as one. */
const since = { since: hashSchema.optional() };
/** A message that stands for others. `through` is the point of the last of them, whose files go with it. */
const summary = { through: hashSchema.optional() };

export const outcomeSchema = z.enum(["done", "failed", "cancelled"]);

/** Names file content by its hashes, and says where it stood. Such a body is never stored apart. */
export const claimSchema = effectSchema.extend({ path: z.string(), hashes: z.array(hashSchema) });

/** The body of each kind that this version knows. */
export const BODY_SCHEMAS = {
  "session.started": effectSchema.extend({
    tree: hashSchema,
    name: nameSchema.optional(),
    nonce: z.string(),
    git: gitNote.optional(),
    ...imported,
  }),
  /** A `late` message was heard of only after its files had changed again, so it has no record of them. */
  "message.appended": messageSchema.extend({ ...imported, ...redacted, late: z.boolean().optional() }),
  /** `session` is set when the changes are the work of another session in the same folder. */
  "file.patched": effectSchema.extend({ changes: listOf(changeSchema), session: z.string().optional() }),
  "snapshot.taken": effectSchema.extend({ label: nameSchema.optional() }),
  "git.moved": effectSchema.extend({ git: gitNote }),
  /** `merge` is the version of the algorithm that found the outcome, which `changes` records. */
  "branch.joined": effectSchema.extend({ merge: z.int() }),
  "session.rewound": effectSchema.extend({ to: hashSchema, only: partSchema.optional(), ...imported, ...native }),
  /** Takes back the file changes of the ops `reverts`, and keeps the rest. With `toward` it is a rewind of one author's work. */
  "session.reverted": effectSchema.extend({ reverts: listOf(hashSchema), toward: hashSchema.optional() }),
  "session.undone": effectSchema.extend({ inverts: hashSchema }),
  "session.redone": effectSchema.extend({ inverts: hashSchema }),
  /** Its parent is the point that it starts from, unless the name was used before: then `to` is. */
  "branch.created": effectSchema.extend({ to: hashSchema.optional(), ...imported }),
  "branch.deleted": effectSchema,
  "branch.merged": effectSchema.extend({ from: hashSchema, source: nameSchema, only: partSchema.optional() }),
  /** The first op of a rebase. `to` is the point that messages are replayed onto, if the result is exactly that point's past. */
  "branch.reset": effectSchema.extend({ to: hashSchema.optional() }),
  /** One replayed message with its file changes, or a new one that stands for some. */
  "message.picked": effectSchema,
  "branch.rebased": effectSchema.extend({ since: hashSchema, onto: hashSchema }),
  "branch.picked": effectSchema.extend({ since: hashSchema, from: hashSchema }),
  /** With `continued`, the op after it belongs to the same action. */
  "context.compacted": effectSchema.extend({ ...summary, ...since, ...imported, continued: z.boolean().optional() }),
  "context.dropped": effectSchema,
  "context.pinned": effectSchema.extend({ pins: hashSchema }),
  "context.unpinned": effectSchema.extend({ pins: hashSchema }),
  /** The `review.*` ops are a record. Approvals and protection count only as a home has noted them itself. */
  "review.approved": effectSchema.extend({ source: nameSchema, head: hashSchema }),
  "review.protected": effectSchema.extend({ target: nameSchema, off: z.boolean().optional() }),
  /** On the branch that turned `source` down, where `undo` finds it. */
  "review.discarded": effectSchema.extend({ source: nameSchema, head: hashSchema }),
  /** Its message has a guard's output. */
  "review.failed": effectSchema.extend({ guard: nameSchema, message: messageSchema }),
  /** Ends what one import added to a branch. `native` has the records after the last message. */
  "transcript.imported": effectSchema.extend({ format: nameSchema, ...imported, ...native }),
  /** An agent went on unrecorded from `time`. */
  "recording.missed": effectSchema.extend({ time: z.number(), reason: z.string() }),
  /** On the task's own branch. `parent` is the branch that gets its result. */
  "task.started": effectSchema.extend({ name: nameSchema, parent: nameSchema }),
  "task.finished": effectSchema.extend({ task: hashSchema, outcome: outcomeSchema, message: messageSchema }),
  /** On the parent branch. It adds the message of `task.finished`. */
  "task.delivered": effectSchema.extend({ task: hashSchema }),
  /** The author's home does not send this content, so no op waits for it. */
  "content.withheld": claimSchema,
  /** It is sent after all. This op waits for it. */
  "content.released": claimSchema,
  /** The author's home has erased it. A home that has it keeps it. */
  "content.purged": claimSchema,
};

export type Effect = z.infer<typeof effectSchema>;
export type GitState = z.infer<typeof gitStateSchema>;
/** The half of a point that a partial move takes. */
export type Part = z.infer<typeof partSchema>;
export type Outcome = z.infer<typeof outcomeSchema>;
export type Kind = keyof typeof BODY_SCHEMAS;
export type Body<K extends Kind> = z.infer<(typeof BODY_SCHEMAS)[K]>;

/** A kind with its body: what a use case decides to record. */
export type Action = { [K in Kind]: { kind: K; body: Body<K> } }[Kind];

/** An op as this version reads it. A kind from a later version keeps its effect; an invalid op has none. */
export type Reading = Action | { kind: "unknown"; body: Effect };

/** Where an op stands in the graph, and who made it. Only joins lack an author and a time. */
export interface Header {
  parents: OpId[];
  branch: string;
  author: string | null;
  time: number | null;
}
