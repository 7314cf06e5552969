import { type Call, compact, type Engine, locate, rewind, type Scope, start } from "@respool/engine";
import type { Block, Entry, OpId, Role } from "@respool/model";
import { Work } from "@respool/store";
import { write } from "./files.ts";
import { Random } from "./random.ts";

const FILES = 40;
const LINES = 30;
const TURNS_AT_ONCE = 250;
export const AUTHOR = "agent";

export interface LongSession {
  id: string;
  /** Messages a tenth and a half of the way in. */
  early: OpId;
  middle: OpId;
  /** The ops of its last rewind and its last compaction. */
  rewound: OpId;
  compacted: OpId;
}

/**
 * Records a session of about `ops` ops in the empty folder `dir`, in large commits, and folds it into Automerge. A turn
 * is a prompt, a call, a file patch, a result and a reply, and every fourth ends with a snapshot. At five even
 * intervals the agent rewinds two turns. Twice it compacts a few, so the conversation stays nearly as long as the log.
 */
export async function recordLongSession(engine: Engine, dir: string, ops: number): Promise<LongSession> {
  const call: Call = { author: AUTHOR, work: new Work() };
  const agent = new Agent(dir);
  const { session: id } = await start(engine, call, { dir });
  const checkout = locate(engine, id, {}, "write");
  const scope = checkout.on("main");
  const found = { id, early: "", middle: "", rewound: "", compacted: "" };
  const turns = Math.round(ops / 5.25 / 10);
  for (let tenth = 1; tenth <= 10; tenth++) {
    for (let left = turns; left > 0; left -= TURNS_AT_ONCE) {
      engine.store.transaction(() => agent.work(scope, Math.min(left, TURNS_AT_ONCE)));
      await engine.replica.fold();
    }
    if (tenth === 1) found.early = scope.resolve("HEAD~0").id;
    if (tenth === 5) found.middle = scope.resolve("HEAD~0").id;
    if (tenth % 2 === 1) found.rewound = (await rewind(scope, call, { to: "HEAD~8" })).op ?? "";
    if (tenth === 2 || tenth === 4)
      found.compacted = (await compact(scope, call, { range: "HEAD~24..HEAD~8", summary: agent.prose(60) })).op ?? "";
  }
  await engine.replica.fold();
  return found;
}

class Agent {
  readonly #random = new Random(1);
  readonly #words = Array.from({ length: 3000 }, () => this.#random.int(36 ** (2 + this.#random.int(5))).toString(36));
  readonly #files = Array.from({ length: FILES }, (_, index) => ({
    path: `src/part-${index % 4}/file-${index}.ts`,
    lines: Array.from({ length: LINES }, () => this.prose(6)),
  }));
  #turns = 0;

  constructor(dir: string) {
    write(dir, Object.fromEntries(this.#files.map(({ path, lines }) => [path, lines.join("\n")])));
  }

  prose(words: number): string {
    return Array.from({ length: 1 + this.#random.int(2 * words) }, () => this.#random.pick(this.#words)).join(" ");
  }

  work(scope: Scope, turns: number): void {
    const { objects, trees } = scope.engine.store;
    let head = scope.head;
    const add = (action: Parameters<Scope["add"]>[1]): void => {
      head = scope.addAfter(head.id, AUTHOR, action);
    };
    const say = (role: Role, ...content: Block[]): void => add({ kind: "message.appended", body: { role, content } });
    for (let turn = 0; turn < turns; turn++) {
      const id = `call-${++this.#turns}`;
      const { path, lines } = this.#random.pick(this.#files);
      const line = this.prose(6);
      lines[this.#random.int(LINES)] = line;
      const content = Buffer.from(lines.join("\n"));
      const before = trees.entry(head.tree, path);
      const after = { ...before, hash: objects.put(content), size: content.length } as Entry;
      say("user", { type: "text", text: this.prose(20) });
      say("assistant", { type: "tool-call", id, name: "edit", input: { path, line } });
      add({ kind: "file.patched", body: { changes: [{ path, before, after }] } });
      // One result in fifty is long enough to be stored as an object, most of the time.
      say("tool", { type: "tool-result", id, content: this.prose(this.#turns % 50 === 0 ? 2000 : 30) });
      say("assistant", { type: "text", text: this.prose(40) });
      if (this.#turns % 4 === 0) add({ kind: "snapshot.taken", body: {} });
    }
  }
}
