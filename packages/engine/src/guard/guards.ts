import { randomBytes } from "node:crypto";
import { RespoolError, requireSafePath } from "@respool/model";
import type { Guard } from "@respool/store";
import type { Scope } from "../scope.ts";
import { projectOf } from "../scratch/project.ts";

const DEFAULT_TIMEOUT = 300;

export type NewGuard = Pick<Guard, "name" | "command"> & Partial<Omit<Guard, "id">>;

/** The project's guards, which all its sessions and worktrees share. */
export function guardsOf(scope: Scope): Guard[] {
  return scope.engine.store.gates.guards(projectOf(scope).id);
}

/** Adds a guard, or replaces the one of that name. */
export function addGuard(scope: Scope, request: NewGuard): Guard {
  const { name, command, path = process.env.PATH ?? "", timeout = DEFAULT_TIMEOUT, onCheckpoint = false } = request;
  const link = (request.link ?? []).map(requireSafePath);
  const guard = { id: randomBytes(8).toString("hex"), name, command, path, timeout, onCheckpoint, link };
  const { store } = scope.engine;
  store.transaction(() => store.gates.putGuard(projectOf(scope).id, guard));
  return guard;
}

export function removeGuard(scope: Scope, name: string): Guard {
  const { store } = scope.engine;
  const guard = store.transaction(() => store.gates.removeGuard(projectOf(scope).id, name));
  if (guard) return guard;
  throw new RespoolError("UNKNOWN_GUARD", `There is no guard "${name}".`, "`respool guard list` shows them.");
}
