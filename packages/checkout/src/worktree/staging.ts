import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, renameSync, rmdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { writeFailed } from "../disk.ts";
import { requireEmpty } from "../materialize.ts";
import { removeIfEmpty } from "../move/write.ts";

/** A hidden folder in which a worktree is written, so that nobody sees or edits it until it is whole. */
export class Staging {
  readonly root: string;
  readonly #target: string;
  /** A folder that exists is kept: it may be a mount point, or a shell's working directory. */
  readonly #isInside: boolean;
  #createdParent: string | undefined;
  readonly #revealed: string[] = [];

  /** `target` must be a new or empty folder. */
  constructor(target: string) {
    requireEmpty(target);
    this.#target = target;
    this.#isInside = existsSync(target);
    this.root = join(this.#isInside ? target : dirname(target), `.respool-${randomBytes(8).toString("hex")}-0.tmp`);
  }

  create(): void {
    try {
      this.#createdParent = mkdirSync(dirname(this.root), { recursive: true });
      mkdirSync(this.root);
    } catch (error) {
      throw writeFailed(this.#target, error);
    }
  }

  /** Moves what was written to the target. */
  reveal(): void {
    try {
      if (!this.#isInside || readdirSync(this.#target).length > 1) requireEmpty(this.#target);
      for (const name of this.#isInside ? readdirSync(this.root) : [""]) {
        renameSync(join(this.root, name), join(this.#target, name));
        this.#revealed.push(name);
      }
      if (this.#isInside) rmdirSync(this.root);
    } catch (error) {
      throw writeFailed(this.#target, error);
    }
  }

  /** Removes all that was written, revealed or not. */
  async discard(): Promise<void> {
    for (const path of [this.root, ...this.#revealed.map((name) => join(this.#target, name))])
      await rm(path, { recursive: true, force: true });
    const created = this.#createdParent;
    for (let dir = dirname(this.root); created && dir.length >= created.length; dir = dirname(dir)) removeIfEmpty(dir);
  }
}
