import { z } from "zod";
import { messageSchema } from "../chat/message.ts";
import { changeSchema, hashSchema } from "../files/entry.ts";
import type { Hash } from "../objects.ts";

/** The SHA-256 of an op's text. */
export type OpId = Hash;

export const OP_VERSION = 1;

/** An author, branch, label or kind: one line of printable text. */
export const nameSchema = z
  .string()
  .min(1)
  .max(200)
  .refine((name) => !/\p{Cc}/u.test(name) && name.isWellFormed(), "must be printable text on one line");

const positionId = z.string().regex(/^[0-9a-f]{64}(:\d{1,9})?$/);

/** What every op but a message does. The fold reads these fields and no others, so an unknown kind still applies. */
export const effectSchema = z.object({
  /** Entries added. `position` defaults to the message's own. */
  added: z.array(z.object({ message: hashSchema, position: positionId.optional() })).optional(),
  /** Entries removed. `position` and `by` default to the message's own. */
  removed: z
    .array(z.object({ message: hashSchema, position: positionId.optional(), by: hashSchema.optional() }))
    .optional(),
  changes: z.array(changeSchema).optional(),
  /** The tree at this op. The first op names it; on any other it is a check. */
  tree: hashSchema.optional(),
});

export const gitStateSchema = z.object({ branch: z.string().nullable(), commit: z.string().nullable() });

/** Where git stood in one folder. `folder` is a random id, since paths stay on their machine. */
const gitNote = gitStateSchema.extend({ folder: z.string() });

export const partSchema = z.enum(["files", "chat"]);

/** The body of each kind that this version knows. */
export const BODY_SCHEMAS = {
  "session.started": effectSchema.extend({
    tree: hashSchema,
    name: nameSchema.optional(),
    nonce: z.string(),
    git: gitNote.optional(),
  }),
  "message.appended": messageSchema,
  /** `session` is set when the changes are the work of another session in the same folder. */
  "file.patched": effectSchema.extend({ changes: z.array(changeSchema), session: z.string().optional() }),
  "snapshot.taken": effectSchema.extend({ label: nameSchema.optional() }),
  "git.moved": effectSchema.extend({ git: gitNote }),
  /** `merge` is the version of the algorithm that found the outcome, which `changes` records. */
  "branch.joined": effectSchema.extend({ merge: z.int() }),
  "session.rewound": effectSchema.extend({ to: hashSchema, only: partSchema.optional() }),
  "session.undone": effectSchema.extend({ inverts: hashSchema }),
  "session.redone": effectSchema.extend({ inverts: hashSchema }),
};

export type Effect = z.infer<typeof effectSchema>;
export type GitState = z.infer<typeof gitStateSchema>;
/** The half of a point that a partial move takes. */
export type Part = z.infer<typeof partSchema>;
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
