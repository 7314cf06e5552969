import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { timed } from "../../../scripts/lib/figures.ts";
import { nth } from "../nth.ts";
import { checkMessages } from "./check.ts";
import type { Daemons, Member } from "./daemons.ts";
import { messageText } from "./messages.ts";

const FILES = 20;
const LINES = 100;
const PATIENCE = 60_000;

/** Connected peers in one session. In each round all change the same file at once, each on a line of its own. */
export class Team {
  readonly #members: Member[];
  /** What each file must hold, by line. */
  readonly #files: string[][];
  readonly #sent: Map<string, string[]>;
  #round = 0;

  private constructor(members: Member[], files: string[][]) {
    this.#members = members;
    this.#files = files;
    this.#sent = new Map(members.map(({ author }) => [author, []]));
  }

  static async start(daemons: Daemons): Promise<Team> {
    const files = Array.from({ length: FILES }, (_, file) =>
      Array.from({ length: LINES }, (_, line) => `const value${line} = step${file}(${line});\n`),
    );
    const members = await daemons.share(Object.fromEntries(files.map((lines, file) => [nameOf(file), lines.join("")])));
    return new Team(members, files);
  }

  /** Plays a round, and gives the time from the edits until every folder holds them all. */
  async round(): Promise<number> {
    const { file, said } = this.#edit();
    return (await timed(() => Promise.all([said, this.#agreeOn(file)]))).ms;
  }

  /**
   * Plays a round under leases, which keep each folder from following, so that every peer ends with a head of its own.
   * Gives the time of the one request that makes a daemon join them.
   */
  async join(): Promise<number> {
    const leases = await Promise.all(this.#members.map(({ session }) => session.lease()));
    const { file, said } = this.#edit();
    const heads = await said;
    const { session } = nth(this.#members, this.#round);
    for (const { session } of this.#members) {
      for (const head of heads) await until(() => session.show(head).then(Boolean, () => false), `${head} to arrive`);
    }
    const { value, ms } = await timed(() => session.show("main"));
    assert.deepEqual(value.parents, heads.toSorted(), "That was no join of every peer's head.");
    await Promise.all(this.#members.map(({ session }, at) => session.release(nth(leases, at).lease)));
    await this.#agreeOn(file);
    return ms;
  }

  /** How many ops the first peer holds. */
  async ops(): Promise<number> {
    return (await nth(this.#members, 0).session.log({ all: true, limit: 10_000 })).ops.length;
  }

  /** Throws unless every peer has every message and every edit, with no conflict. */
  async check(): Promise<void> {
    const sides = this.#members.map(({ session }) => session);
    for (const session of sides) assert.deepEqual((await session.sync()).conflicts, []);
    await checkMessages({ name: "Respool", sides }, this.#sent);
    for (const file of this.#files.keys()) await this.#agreeOn(file);
  }

  /** Every folder is written before any daemon is called, so the edits are concurrent. */
  #edit(): { file: number; said: Promise<string[]> } {
    const round = this.#round++;
    const file = round % FILES;
    const before = [...nth(this.#files, file)];
    for (const [at, { author, dir }] of this.#members.entries()) {
      const line = at * (LINES / this.#members.length) + (Math.floor(round / FILES) % 10);
      const text = `// ${author}, round ${round}\n`;
      nth(this.#files, file)[line] = text;
      writeFileSync(join(dir, nameOf(file)), before.with(line, text).join(""));
    }
    const said = this.#members.map(async ({ author, session }) => {
      const content = messageText(author, round);
      this.#sent.get(author)?.push(content);
      return (await session.append({ role: "assistant", content })).op;
    });
    return { file, said: Promise.all(said) };
  }

  async #agreeOn(file: number): Promise<void> {
    const expected = nth(this.#files, file).join("");
    for (const { dir } of this.#members) {
      const path = join(dir, nameOf(file));
      await until(() => readFileSync(path, "utf8") === expected, `${path} to hold every edit`);
    }
  }
}

function nameOf(file: number): string {
  return `file${file}.js`;
}

async function until(isDone: () => boolean | Promise<boolean>, what: string): Promise<void> {
  for (const deadline = performance.now() + PATIENCE; !(await isDone()); await setTimeout(2)) {
    assert.ok(performance.now() < deadline, `Gave up waiting for ${what}.`);
  }
}
