import type { Hash } from "../objects.ts";
import { claimSchema, OP_VERSION } from "./op.ts";
import type { Op } from "./op-text.ts";

const CLAIM_KINDS = ["content.withheld", "content.released", "content.purged"] as const;

/** Claims have a branch to themselves, so that making one moves no head. Nobody can give a branch this name. */
export const CLAIMS_BRANCH = "content~";

export type ClaimKind = (typeof CLAIM_KINDS)[number];

/** What an op says of some content. It is read from the text alone, since the op's ancestors may be waiting for it. */
export function claimOf(op: Op): { kind: ClaimKind; hashes: Hash[] } | undefined {
  const kind = CLAIM_KINDS.find((one) => one === op.kind);
  const body = kind && op.v === OP_VERSION ? claimSchema.safeParse(op.body).data : undefined;
  return kind && body && { kind, hashes: body.hashes };
}
