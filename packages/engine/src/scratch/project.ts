import type { Lender } from "@respool/checkout";
import type { Scope } from "../scope.ts";
import { originOf } from "../worktree/worktrees.ts";

/** The folder that a session's checkouts and worktrees all stem from. */
export interface Project {
  /** That folder's id, or the session's if it has no checkout. */
  id: string;
  /** Where installed dependencies are looked for: the request's own checkout, then that folder. */
  lenders: Lender[];
}

export function projectOf({ engine, log, at }: Scope): Project {
  const { folders } = engine.store;
  const here = at?.id ?? folders.checkoutsOf(log.id)[0]?.folder;
  if (here === undefined) return { id: log.id, lenders: [] };
  const id = originOf(engine, here);
  return { id, lenders: [...new Set([at?.id ?? id, id])].flatMap((folder) => folders.find(folder) ?? []) };
}
