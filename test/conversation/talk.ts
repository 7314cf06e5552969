import { readdirSync } from "node:fs";
import type { SessionClient } from "@respool/client";
import { afterAll, expect } from "vitest";
import { call, result, text } from "../support/blocks.ts";
import { chat, paths, say } from "../support/chat.ts";
import { write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { faultsOf, MODEL_FORMATS, signatureAfter } from "../support/validator/index.ts";

/** A session in a folder. Each `step` is a message with a file of the same name, so that chat and files compare at a glance. */
export class Talk {
  readonly session: SessionClient;
  readonly dir: string;

  constructor(session: SessionClient, dir: string) {
    this.session = session;
    this.dir = dir;
  }

  /** Gives the op of each. */
  async steps(names: string) {
    const ops = [];
    for (const name of names.split(" ").filter(Boolean)) ops.push(await this.edit(name, { [name]: name }));
    return ops;
  }

  edit(words: string, files: Record<string, string | null>) {
    write(this.dir, files);
    return say(this.session, words);
  }

  async add(role, ...content) {
    return (await this.session.append({ role, content })).op;
  }

  /** A call and its result. Gives both ops. */
  async use(id: string, name: string, input: object, output: string, isError?: boolean) {
    return [await this.add("assistant", call(id, name, input)), await this.add("tool", result(id, output, isError))];
  }

  /** A reply whose thinking is signed over the context as it now is. */
  async think(thought: string) {
    const signature = signatureAfter(await this.session.context({ format: "anthropic" }), thought);
    return this.add("assistant", { type: "thinking", text: thought, signature }, text(`after ${thought}`));
  }

  /** Creates a branch, switches to it, and takes these steps there. */
  async fork(name: string, steps = "", from?: string) {
    await this.session.branch({ name, from });
    return this.on(name, steps);
  }

  async on(to: string, steps = "") {
    await this.session.switch({ to });
    return this.steps(steps);
  }

  /** Expects these messages, and these files on disk, with nothing left to capture. */
  async holds(messages: string, files = messages) {
    const { changed, conflicts } = await this.session.status();
    const found = {
      chat: (await chat(this.session)).join(" "),
      files: readdirSync(this.dir).sort(),
      changed,
      conflicts,
    };
    expect(found).toEqual({
      chat: messages,
      files: files.split(" ").filter(Boolean).sort(),
      changed: [],
      conflicts: [],
    });
  }

  /** The files at each message's point. */
  async filesByMessage() {
    const { messages } = await this.session.context();
    return Promise.all(messages.map(async ({ op }) => (await paths(this.session, op)).join("")));
  }

  async expectValid(query = {}) {
    for (const format of MODEL_FORMATS)
      expect(faultsOf(format, await this.session.context({ ...query, format })), format).toEqual([]);
  }
}

/** One daemon for a file's tests. `talk` starts a session in it with these steps. */
export function sharedHome() {
  const home = new TestHome(undefined, afterAll);
  const talk = async (steps = "", files: Record<string, string> = {}) => {
    const { client, id, dir } = await home.start(files);
    const started = new Talk(client.session(id, { checkout: dir, author: "ada" }), dir);
    return Object.assign(started, { client, ops: await started.steps(steps) });
  };
  return { home, talk };
}
