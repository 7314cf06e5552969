import assert from "node:assert/strict";
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { count } from "../../scripts/lib/figures.ts";
import type { Scratch } from "../../scripts/lib/scratch.ts";
import { Random } from "../support/random.ts";
import { Contender } from "./contender.ts";
import { nth } from "./nth.ts";
import { ageFiles, flushDisk } from "./settle.ts";
import type { Recorder, Tool } from "./tools/tool.ts";
import type { Tree } from "./trees.ts";

/** What holds for a whole run. */
export interface Settings {
  /** Nothing in it is removed before the end: freeing blocks and inodes slows down whatever is written next. */
  scratch: Scratch;
  /** Respool, then the peers that are installed. */
  tools: Tool[];
  /** Overrides each scenario's own number. */
  rounds?: number;
  /** Whether the disk is flushed between turns. */
  flush: boolean;
}

/** A tool, with the whole tree stored. */
export interface Recording {
  name: string;
  dir: string;
  recorder: Recorder;
}

/** Every tool, with the whole tree stored. */
export interface Recorded {
  contenders: Recording[];
  /** Respool, which is the first of them. */
  ours: Recording;
  /** The files that may be edited, in a seeded order. */
  files: string[];
  /** The file to edit in a round: a seeded choice among those that every tool stores. */
  fileFor(round: number): string;
}

/** What the scenarios for one tree share. Each part is made when a scenario first asks for it. */
export class Bench {
  readonly scratch: Scratch;
  /** Lines to print with the results. */
  readonly notes = new Set<string>();
  readonly tools: Tool[];
  /** The user's choice, which overrides each scenario's own. */
  readonly rounds: number | undefined;
  readonly tree: Tree;
  /** The bench of the run's smallest tree, if that is another tree. It stays open for rows that compare the two. */
  readonly smallest: Bench | undefined;
  readonly #flush: boolean;
  #contenders: Contender[] | undefined;
  #files: string[] | undefined;

  constructor(tree: Tree, { scratch, tools, rounds, flush }: Settings, smallest?: Bench) {
    this.tree = tree;
    this.scratch = scratch;
    this.tools = tools;
    this.rounds = rounds;
    this.#flush = flush;
    this.smallest = smallest;
  }

  async contenders(): Promise<Contender[]> {
    if (!this.#contenders) {
      this.#contenders = this.tools.map((tool) => {
        const dir = this.scratch.folder("tree");
        this.tree.writeTo(dir);
        return new Contender(tool, dir, this.scratch);
      });
      await ageFiles();
    }
    return this.#contenders;
  }

  async recorded(): Promise<Recorded> {
    const contenders: Recording[] = [];
    for (const contender of await this.contenders()) {
      let { recorder } = contender;
      if (!recorder) {
        recorder = await contender.startOver();
        await recorder.firstCapture();
      }
      await recorder.check?.();
      contenders.push({ name: contender.name, dir: contender.dir, recorder });
    }
    await flushDisk(this.scratch.root);
    this.#files ??= new Random(1).shuffled(await this.#editableFiles(contenders));
    const files = this.#files;
    assert.ok(files.length > 0, `${this.tree.name} has no file to edit.`);
    return { contenders, ours: nth(contenders, 0), files, fileFor: (round) => nth(files, round) };
  }

  /** Comes before each turn, so that one tool does not wait for what another left unsynced. */
  async beforeTurn(): Promise<void> {
    if (this.#flush) await flushDisk(this.scratch.root);
  }

  async close(): Promise<void> {
    for (const contender of this.#contenders ?? []) await contender.close();
  }

  async #editableFiles(contenders: Recording[]): Promise<string[]> {
    let shared: string[] | undefined;
    const counts: string[] = [];
    for (const { name, dir, recorder } of contenders) {
      const stored = new Set(await recorder.paths());
      counts.push(`${name} ${count(stored.size)}`);
      shared = shared?.filter((path) => stored.has(path)) ?? [...stored].filter((path) => isEditable(join(dir, path)));
    }
    this.notes.add(`Files and symlinks stored: ${counts.join(", ")}.`);
    return shared ?? [];
  }
}

/** An edit through a symlink could leave the copy, and one to a rule file is a different kind of work. */
function isEditable(file: string): boolean {
  const stats = lstatSync(file);
  return stats.isFile() && (stats.mode & 0o200) !== 0 && !/\.(gitignore|gitattributes|respoolignore)$/.test(file);
}
