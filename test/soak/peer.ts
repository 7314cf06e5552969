import assert from "node:assert/strict";
import type { SessionClient } from "@respool/client";
import { describeFile, read, write } from "../support/files.ts";
import type { Random } from "../support/random.ts";
import type { Site } from "./site.ts";
import type { Tally } from "./tally.ts";

export const NAMES = ["ada", "bob", "cyd"];
/** Everyone edits their own line of this file. */
export const COMMON = "common.txt";
/** Enough that the cache of tree nodes soon fills. */
const OWN_FILES = 100;

export function commonText(lines: string[]): string {
  return lines.map((line, index) => `${line}\nbelow line ${index}\nand below that ${index}\n`).join("");
}

/** One author in a shared session, with an account of all that they did. */
export class Peer {
  readonly name: string;
  readonly site: Site;
  readonly dir: string;
  readonly ops: string[] = [];
  readonly messages: string[] = [];
  /** Their own files, as `snapshot` describes them. */
  readonly files: Record<string, string> = {};
  line: string;
  #id = "";
  readonly #random: Random;

  constructor(name: string, site: Site, random: Random) {
    this.name = name;
    this.line = name;
    this.site = site;
    this.dir = site.folder("work");
    this.#random = random;
  }

  get session(): SessionClient {
    return this.site.client.session(this.#id, { checkout: this.dir, author: this.name });
  }

  async start(): Promise<void> {
    write(this.dir, { [COMMON]: commonText(NAMES) });
    this.#id = (await this.site.client.init({ dir: this.dir })).session;
  }

  async join(url: string): Promise<void> {
    this.#id = (await this.site.client.join({ url, dir: this.dir, author: this.name })).session;
  }

  async step(acknowledged: Tally): Promise<void> {
    const choice = this.#random.int(100);
    if (choice < 40) this.edit();
    if (choice < 15) this.ops.push((await this.session.checkpoint()).op);
    else if (choice < 92) await this.say();
    else await this.#editCommon();
    acknowledged.add(choice < 15 ? "checkpoint" : choice < 92 ? "append" : "edit of the common file");
  }

  /** Writes one of their own files. A few are large, so that transfers are cut too. */
  edit(): void {
    const random = this.#random;
    const [path, bytes] = [
      `${this.name}/${random.int(OWN_FILES)}`,
      random.noise(random.int(random.int(100) ? 4000 : 400_000)),
    ];
    write(this.dir, { [path]: bytes });
    this.files[path] = describeFile(0o666 & ~process.umask(), bytes);
  }

  async say(): Promise<void> {
    const content = `${this.name} ${this.messages.length}${" and so on".repeat(this.#random.chance(2) ? 500 : 10)}`;
    this.ops.push((await this.session.append({ role: "user", content })).op);
    this.messages.push(content);
  }

  /** Under a lease, as an agent's tool does, so that no peer's change lands between the read and the write. */
  async #editCommon(): Promise<void> {
    const { lease } = await this.session.lease();
    const [text, line] = [read(this.dir, COMMON), `${this.name} at ${this.ops.length}`];
    assert.ok(
      text.includes(`${this.line}\n`) && !text.includes("<<<"),
      `${this.name} finds their last edit in\n${text}`,
    );
    write(this.dir, { [COMMON]: text.replace(`${this.line}\n`, `${line}\n`) });
    this.line = line;
    this.ops.push((await this.session.release(lease)).head);
  }
}
