import { readdirSync } from "node:fs";
import { join } from "node:path";
import { childPath } from "@respool/model";
import { lstatOrNull } from "../disk.ts";
import { isVersion, Parents, type Step } from "./step.ts";

/** Finds what would have to be destroyed, beyond what `steps` themselves remove, for a step to be taken. */
export class Obstacles {
  readonly #root: string;
  readonly #parents: Parents;
  readonly #removed: Set<string>;

  constructor(root: string, steps: readonly Step[]) {
    this.#root = root;
    this.#parents = new Parents(root);
    this.#removed = new Set(
      steps.filter(({ before, after }) => isVersion(before) && !isVersion(after)).map(({ path }) => path),
    );
  }

  of({ path, after }: Step): string | undefined {
    if (after === null) return undefined;
    const blocker = this.#parents.blocker(path);
    if (blocker !== undefined) return this.#removed.has(blocker) ? undefined : blocker;
    const replacesFolder =
      isVersion(after) && this.#parents.reach(path) && lstatOrNull(join(this.#root, path))?.isDirectory();
    return replacesFolder ? this.#keptIn(path) : undefined;
  }

  #keptIn(folder: string): string | undefined {
    for (const child of readdirSync(join(this.#root, folder), { withFileTypes: true })) {
      const path = childPath(folder, child.name);
      const kept = child.isDirectory() ? this.#keptIn(path) : this.#removed.has(path) ? undefined : path;
      if (kept !== undefined) return kept;
    }
    return undefined;
  }
}
