import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Block, Client, SessionClient } from "@respool/client";

export const PERSON = "you";

/** A scripted agent in one checkout. Its edits are real, and the output of its commands is the script's. */
export class Actor {
  readonly session: SessionClient;
  readonly #name: string;
  readonly #dir: string;
  #calls = 0;

  constructor(client: Client, session: string, name: string, dir: string, branch?: string) {
    this.session = client.session(session, { author: name, ...(branch ? { branch } : { checkout: dir }) });
    this.#name = name;
    this.#dir = dir;
  }

  async hear(content: string): Promise<string> {
    return (await this.session.append({ role: "user", content, author: PERSON })).op;
  }

  async say(content: string): Promise<string> {
    return (await this.session.append({ role: "assistant", content })).op;
  }

  read(path: string): Promise<string> {
    return this.#use("read", { path }, {}, this.#text(path));
  }

  write(path: string, content: string): Promise<string> {
    return this.#use("write", { path, content }, { [path]: content }, `Wrote ${path}.`);
  }

  edit(path: string, ...edits: [old: string, replacement: string][]): Promise<string> {
    const text = edits.reduce((before, [old, replacement]) => before.replace(old, replacement), this.#text(path));
    return this.#use(
      "edit",
      { path, new: edits.map(([, now]) => now).join("\n") },
      { [path]: text },
      `Edited ${path}.`,
    );
  }

  run(command: string, output: string, files: Record<string, string | null> = {}): Promise<string> {
    return this.#use("bash", { command }, files, output);
  }

  #text(path: string): string {
    return readFileSync(join(this.#dir, path), "utf8");
  }

  async #use(name: string, input: object, files: Record<string, string | null>, content: string): Promise<string> {
    const id = `${this.#name}_${++this.#calls}`;
    await this.session.append({ role: "assistant", content: [{ type: "tool-call", id, name, input }] });
    writeFiles(this.#dir, files);
    const result: Block = { type: "tool-result", id, content, isError: /fail [1-9]/.test(content) };
    return (await this.session.append({ role: "tool", content: [result] })).op;
  }
}

export function writeFiles(dir: string, files: Record<string, string | null>): void {
  for (const [path, text] of Object.entries(files)) {
    const file = join(dir, path);
    mkdirSync(dirname(file), { recursive: true });
    if (text === null) rmSync(file);
    else writeFileSync(file, text);
  }
}
