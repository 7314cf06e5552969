import assert from "node:assert/strict";
import type { Client } from "@respool/client";
import { chat } from "../support/chat.ts";
import { read, write } from "../support/files.ts";
import type { Load, Send } from "./load.ts";
import { allOps } from "./points.ts";

const AUTHORS = ["ada", "bob"];

interface Said {
  author: string;
  text: string;
  /** Set once it is acknowledged. */
  op?: string;
}

/** Clients that share one folder and one session. Each writes a text to its own file, and then says that text. */
export class Crowd implements Load {
  readonly #dir: string;
  readonly #id: string;
  /** In the order sent. */
  readonly #said: Said[] = [];
  #checked = 0;

  constructor(dir: string, id: string) {
    this.#dir = dir;
    this.#id = id;
  }

  clients(client: Client, send: Send): (() => Promise<void>)[] {
    return AUTHORS.map((author) => async () => {
      const said: Said = { author, text: `${author} ${this.#said.length}` };
      this.#said.push(said);
      write(this.#dir, { [author]: said.text });
      const append = () => client.session(this.#id).append({ role: "user", content: said.text, author });
      said.op = (await send("append", append)).op;
    });
  }

  async check(client: Client, all: boolean): Promise<void> {
    const session = client.session(this.#id);
    const [ops, messages] = [await allOps(session), await chat(session)];
    const kept = new Set(messages);
    for (const name of AUTHORS) {
      const own = this.#said.filter(({ author }) => author === name);
      const expected = own.filter(({ op, text }) => op !== undefined || kept.has(text)).map(({ text }) => text);
      const found = messages.filter((text) => text.startsWith(name));
      assert.deepEqual(found, expected, `${this.#dir}: each acknowledged message is there once, in order`);
      if (own.length > 0) assert.equal(read(this.#dir, name), own.at(-1)?.text);
    }
    for (const { op } of this.#said) assert.ok(op === undefined || ops.has(op), `${this.#dir}: the op ${op} is there`);
    for (const { author, text, op } of this.#said.slice(all ? 0 : this.#checked))
      if (op) assert.equal(Buffer.from(await session.file(author, { at: op })).toString(), text);
    this.#checked = this.#said.length;
  }
}
