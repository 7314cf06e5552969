import { nameSchema } from "@respool/model";
import { z } from "zod";
import { author, flag, hostPath, opId, ref, skippedPath, where } from "./common.ts";

const worktree = { name: z.string(), dir: z.string(), session: z.string(), branch: z.string(), head: opId };

export const addWorktreeBody = z.strictObject({
  ...where,
  author,
  name: nameSchema.describe("Names the branch, `agent/<name>`, and whoever works there."),
  dir: hostPath.optional().describe("A new or empty folder. Defaults to `<checkout>-<name>`, beside the checkout."),
  from: ref.optional().describe("Where the branch starts. Defaults to the present."),
});
export const addWorktreeReply = z.object({
  ...worktree,
  resumed: z.boolean().describe("The branch was there already, and is checked out as it stands."),
  skipped: z.array(skippedPath).describe("The files that were left out, being withheld or purged."),
});

export const worktreesReply = z.object({
  worktrees: z.array(
    z.object({
      ...worktree,
      missing: z.boolean().describe("Its folder was deleted by hand."),
      running: z.array(z.string()).describe("The authors that hold a lease there."),
    }),
  ),
});

export const removeWorktreeQuery = z.strictObject({
  ...where,
  force: flag.describe("Also delete ignored and skipped files, which no point holds."),
});
export const removeWorktreeReply = z.object({
  ...worktree,
  deleted: z.array(z.string()).describe("The ignored and skipped paths that `force` deleted."),
  left: z.boolean().describe("The folder is still there, with something that changed or could not be deleted."),
});

export type AddWorktreeBody = z.input<typeof addWorktreeBody>;
export type AddWorktreeReply = z.infer<typeof addWorktreeReply>;
export type WorktreesReply = z.infer<typeof worktreesReply>;
export type RemoveWorktreeReply = z.infer<typeof removeWorktreeReply>;
