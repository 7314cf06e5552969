import * as respool from "@respool/engine";
import type { Block, Role } from "@respool/model";
import { Work } from "@respool/store";
import type { NeutralMessage } from "@respool/transcripts";
import type { Random } from "../support/random.ts";
import { signatureAfter } from "../support/validator/index.ts";

/** A message as the test knows it: a key that replaying keeps, and the reply that it belongs to. */
export interface Seen {
  op: string;
  key: string;
  unit: string;
}

/** Plays agents that talk, think and call tools in one session with no folder. */
export class Talker {
  readonly engine: respool.Engine;
  readonly session: string;
  readonly random: Random;
  /** With several, each sees the conversation as itself. */
  readonly agents: string[];
  readonly #units = new Map<string, string>();
  #count = 0;

  constructor(engine: respool.Engine, session: string, random: Random) {
    this.engine = engine;
    this.session = session;
    this.random = random;
    this.agents = random.chance(50) ? ["ada"] : ["ada", "bob"];
  }

  get scope() {
    return respool.locate(this.engine, this.session, {}, "move");
  }

  call(author = "ada") {
    return { author, work: new Work() };
  }

  viewOf(agent: string) {
    return this.agents.length > 1 ? agent : undefined;
  }

  name(prefix: string) {
    return `${prefix}${++this.#count}`;
  }

  chat(at?: string): Seen[] {
    return (respool.context(this.scope, { at }).messages as NeutralMessage[]).map(({ op, content }) => {
      const key = JSON.stringify(content);
      return { op, key, unit: this.#units.get(key) ?? key };
    });
  }

  state(at?: string) {
    const files = respool.tree(this.scope, { at }).entries.map(({ path }) => path);
    return { chat: this.chat(at).map(({ key }) => key), files };
  }

  /** A request, or a reply with up to three parallel calls. A reply that calls tools also creates a file of its own. */
  async speak() {
    const { random } = this;
    const unit = this.name("u");
    if (random.chance(35)) {
      const extra = random.pick<Block[]>([
        [],
        [text(" ")],
        [text("\ud83d\u2028")],
        [{ type: "image", mediaType: "image/png", data: "AAAA" }],
      ]);
      return this.#append(unit, random.chance(8) ? "system" : "user", "user", [text(unit), ...extra]);
    }
    const agent = random.pick(this.agents);
    const thinking: Block[] = [];
    if (random.chance(60)) {
      const request = respool.context(this.scope, { format: "anthropic", as: this.viewOf(agent) });
      thinking.push({
        type: "thinking",
        text: unit,
        signature: random.chance(85) ? signatureAfter(request, unit) : undefined,
      });
    }
    // Ids of one unit never meet another's, or a rewritten order could pair a result with the wrong reply.
    const ids = random
      .shuffled(["a", "b", "a b", "a_b", "x".repeat(70), "\ud83d"])
      .slice(0, random.int(4))
      .map((id) => (random.chance(85) ? unit + id : id + unit));
    const calls = ids.map(
      (id): Block => ({
        type: "tool-call",
        id,
        name: random.pick(["bash", "mcp/x y"]),
        input: random.pick([{ a: 1 }, "raw", null]),
      }),
    );
    await this.#append(unit, "assistant", agent, [...thinking, text(unit), ...calls]);
    if (ids.length > 0) await respool.patch(this.scope, this.call(agent), { files: { [unit]: { text: unit } } });

    const answered = random.shuffled(ids).slice(0, random.chance(12) ? -1 : undefined);
    const results = answered.map(
      (id): Block => ({
        type: "tool-result",
        id,
        content: random.pick(["ok", "", "\udc00"]),
        isError: random.chance(20),
      }),
    );
    for (const batch of random.chance(50) ? [results] : results.map((result) => [result])) {
      if (batch.length > 0) await this.#append(unit, "tool", agent, batch);
    }
  }

  async #append(unit: string, role: Role, author: string, content: Block[]) {
    const { op } = await respool.append(this.scope, this.call(author), { role, content });
    this.#units.set(this.chat().find((seen) => seen.op === op)?.key ?? "", unit);
  }
}

function text(words: string): Block {
  return { type: "text", text: words };
}
