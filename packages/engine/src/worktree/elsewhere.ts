import { listed, RespoolError } from "@respool/model";
import type { FolderRow, Log } from "@respool/store";
import type { Engine } from "../engine.ts";
import { isLive } from "../scope.ts";

const PREFIX = "agent/";

/** The session that a request about `branch` means: `current`, unless that lacks an agent's branch which another has. */
export function sessionFor(engine: Engine, folder: FolderRow, current: Log, branch: string): Log {
  if (!branch.startsWith(PREFIX) || isLive(current, branch) || current.index.withLabel(branch)) return current;
  const having = sessionsWith(engine, folder, branch);
  if (having.length <= 1) return having[0] ?? current;
  const message = `Several sessions in this folder have a branch ${branch}: ${listed(having.map(({ id }) => id))}.`;
  throw new RespoolError("AMBIGUOUS_SESSION", message, "Choose one with `--session <id>`.");
}

/** Gives an unknown ref or branch a hint that says where in the folder it is. Any other error is given back as it is. */
export function withWhereabouts(engine: Engine, findFolder: () => FolderRow | undefined, error: unknown): unknown {
  if (!(error instanceof RespoolError) || error.subject === undefined) return error;
  const [name, folder] = [error.subject, findFolder()];
  if (!folder) return error;
  const ids = sessionsWith(engine, folder, name).map(({ id }) => `\`--session ${id}\``);
  if (ids.length > 0)
    return new RespoolError(error.code, error.message, `Another session in this folder has it. Add ${listed(ids)}.`);
  if (sessionsWith(engine, folder, PREFIX + name).length === 0) return error;
  return new RespoolError(error.code, error.message, `The branch of the worktree ${name} is ${PREFIX}${name}.`);
}

function sessionsWith({ store: { sessions } }: Engine, folder: FolderRow, branch: string): Log[] {
  const logs = sessions.byActivity(folder.id).map(({ id }) => sessions.get(id));
  return logs.filter((log) => isLive(log, branch));
}
