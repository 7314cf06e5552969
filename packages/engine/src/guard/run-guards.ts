import type { Hash } from "@respool/model";
import type { Guard, GuardResult, Work } from "@respool/store";
import type { Scope } from "../scope.ts";
import { projectOf } from "../scratch/project.ts";
import { runIn } from "../scratch/run-command.ts";

/** Runs a guard on a tree, in a scratch folder, and keeps the result. The caller must not hold a checkout. */
export function runGuard(scope: Scope, work: Work, guard: Guard, tree: Hash): Promise<GuardResult> {
  const { store, scratches } = scope.engine;
  const { id, name, command, path, timeout, link } = guard;
  // The tree may be no op's, and so not stored yet.
  store.transaction(() => {}, false);
  return scratches.use(projectOf(scope).lenders, link, async (scratch) => {
    work.begin(`Running the guard ${name}`);
    const gaps = await scratch.moveTo(work, tree);
    work.begin(`Running the guard ${name}`);
    const env = { ...process.env, PATH: path };
    const { exitCode, ending, output } = await runIn(scratch.dir, work, { command, env, timeout });
    // Whoever reads it knows the files by their paths in the project.
    const notes = gaps.map(({ path, reason }) => `[Respool] ${path} was ${reason}.\n`).join("");
    const result = { name, ok: exitCode === 0, ending, output: notes + output.replaceAll(`${scratch.dir}/`, "") };
    store.transaction(() => store.gates.putResult(id, tree, result));
    return result;
  });
}
