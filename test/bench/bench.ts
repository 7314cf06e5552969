import assert from "node:assert/strict";
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { count } from "../../scripts/lib/figures.ts";
import { Scratch } from "../../scripts/lib/scratch.ts";
import { Random } from "../support/random.ts";
import { Contender } from "./contender.ts";
import { ageFiles, flushDisk } from "./settle.ts";
import { TOOLS } from "./tools/index.ts";
import type { Recorder } from "./tools/tool.ts";
import type { Tree } from "./trees.ts";

/** Every tool, with the whole tree stored. */
export interface Recorded {
  contenders: { name: string; dir: string; recorder: Recorder }[];
  /** The file to edit in a round: a seeded choice among those that every tool stores. */
  fileFor(round: number): string;
}

/** What the scenarios for one tree share. Each part is made when a scenario first asks for it. */
export class Bench {
  readonly scratch = new Scratch("bench");
  /** Lines to print with the results. */
  readonly notes = new Set<string>();
  /** The user's choice, which overrides each scenario's own. */
  readonly rounds: number | undefined;
  readonly tree: Tree;
  /** The bench of the run's smallest tree, if that is another tree. It stays open for rows that compare the two. */
  readonly smallest: Bench | undefined;
  #contenders: Contender[] | undefined;

  constructor(tree: Tree, rounds?: number, smallest?: Bench) {
    this.tree = tree;
    this.rounds = rounds;
    this.smallest = smallest;
  }

  async contenders(): Promise<Contender[]> {
    if (!this.#contenders) {
      this.#contenders = TOOLS.map((tool) => {
        const dir = this.scratch.folder("tree");
        this.tree.writeTo(dir);
        return new Contender(tool, dir, this.scratch);
      });
      await ageFiles();
    }
    return this.#contenders;
  }

  async recorded(): Promise<Recorded> {
    const contenders: Recorded["contenders"] = [];
    for (const contender of await this.contenders()) {
      let { recorder } = contender;
      if (!recorder) {
        recorder = await contender.startOver();
        await recorder.firstCapture();
      }
      contenders.push({ name: contender.name, dir: contender.dir, recorder });
    }
    await flushDisk(this.scratch.root);
    const files = new Random(1).shuffled(await this.#editableFiles(contenders));
    assert.ok(files.length > 0, `${this.tree.name} has no file to edit.`);
    return { contenders, fileFor: (round) => files[round % files.length] ?? "" };
  }

  async close(): Promise<void> {
    for (const contender of this.#contenders ?? []) await contender.close();
    this.scratch.close();
  }

  async #editableFiles(contenders: Recorded["contenders"]): Promise<string[]> {
    let shared: string[] | undefined;
    for (const { name, dir, recorder } of contenders) {
      const stored = new Set(await recorder.paths());
      this.notes.add(`Files stored by ${name}: ${count(stored.size)}.`);
      shared = shared?.filter((path) => stored.has(path)) ?? [...stored].filter((path) => isEditable(join(dir, path)));
    }
    return shared ?? [];
  }
}

/** An edit through a symlink could leave the copy, and one to a rule file is a different kind of work. */
function isEditable(file: string): boolean {
  const stats = lstatSync(file);
  return stats.isFile() && (stats.mode & 0o200) !== 0 && !/\.(gitignore|gitattributes|respoolignore)$/.test(file);
}
