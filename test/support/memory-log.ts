import {
  type Action,
  afterEdit,
  conflictOf,
  diffChats,
  diffTrees,
  EMPTY_TREE,
  type Entry,
  editTree,
  effectBetween,
  foldOp,
  type Header,
  MemoryObjects,
  messagesOf,
  type Op,
  parseOp,
  previewOf,
  stateEffect,
  Trees,
  writeJoin,
  writeOp,
} from "@respool/model";
import { MemoryHistory } from "./memory-history.ts";

/** A log in memory, for tests of the pure model. Each method takes the parent, and gives the new op's id. */
export class MemoryLog {
  readonly objects = new MemoryObjects();
  readonly trees = new Trees(this.objects);
  readonly history = new MemoryHistory(this.trees);
  readonly root = this.add([], { kind: "session.started", body: { tree: EMPTY_TREE, nonce: "" } });

  add(parents: string[], action: Action, header: Partial<Header> = {}) {
    return this.fold(writeOp(this.objects, { parents, branch: "main", author: "a", time: 0, ...header }, action));
  }

  /** Folds an op as a peer wrote it. */
  addText(fields: object) {
    const op = parseOp(JSON.stringify({ v: 1, branch: "main", author: "a", time: 0, ...fields }));
    if ("malformed" in op) throw new Error(op.malformed);
    return this.history.point(this.fold(op));
  }

  fold(op: Op) {
    const folded = foldOp(this.history, op);
    if ("waitsFor" in folded) throw new Error(`waits for ${folded.waitsFor}`);
    this.history.add(folded);
    return op.id;
  }

  say(parent: string, text: string, header?: Partial<Header>) {
    return this.add(
      [parent],
      { kind: "message.appended", body: { role: "user", content: [{ type: "text", text }] } },
      header,
    );
  }

  file(content: string | Buffer, mode = 0o644) {
    const bytes = Buffer.from(content);
    return { type: "file" as const, hash: this.objects.put(bytes), size: bytes.length, mode };
  }

  write(parent: string, files: Record<string, string | Entry | null>, header?: Partial<Header>) {
    const { tree } = this.history.point(parent);
    const edits = Object.entries(files).map(([path, content]) => ({
      path,
      after: afterEdit(
        this.objects,
        this.entry(parent, path),
        typeof content === "string" ? this.file(content) : content,
      ),
    }));
    const changes = diffTrees(this.trees, tree, editTree(this.trees, tree, edits));
    return this.add([parent], { kind: "file.patched", body: { changes } }, header);
  }

  rewind(parent: string, to: string, only?: "files" | "chat", header?: Partial<Header>) {
    const [from, target] = [this.history.point(parent), this.history.point(to)];
    const chat = diffChats(this.history, from.chat, only === "files" ? from.chat : target.chat);
    const changes = diffTrees(this.trees, from.tree, only === "chat" ? from.tree : target.tree);
    return this.add([parent], { kind: "session.rewound", body: { to, only, ...stateEffect(chat, changes) } }, header);
  }

  /** Undoes an op that nothing has followed yet. */
  undo(inverts: string) {
    const point = this.history.point(inverts);
    const effect = effectBetween(this.history, point, this.history.point(point.parents[0] ?? ""));
    return this.add([inverts], { kind: "session.undone", body: { inverts, ...effect } });
  }

  join(...heads: string[]) {
    const join = this.fold(writeJoin(this.history, "main", heads));
    const { problem } = this.history.point(join);
    if (problem) throw new Error(`The join is invalid: ${problem}.`);
    return join;
  }

  /** How many sides each conflict at a point has. */
  conflicts(id: string) {
    const conflicts = this.trees.conflicts(this.history.point(id).tree);
    return Object.fromEntries(conflicts.map(([path, entry]) => [path, conflictOf(entry)?.sides.length]));
  }

  entry(id: string, path: string) {
    return this.trees.entry(this.history.point(id).tree, path);
  }

  chat(id: string) {
    return [...messagesOf(this.history, this.history.point(id).chat)].reverse().map((message) => {
      const { kind, body } = this.history.reading(message);
      return kind === "message.appended" ? previewOf(body.content) : kind;
    });
  }

  /** The text of each file at a point. */
  files(id: string) {
    const entries = [...this.trees.entries(this.history.point(id).tree)];
    return Object.fromEntries(
      entries.map(([path, entry]) => [path, entry.type === "file" ? `${this.objects.get(entry.hash)}` : entry.type]),
    );
  }
}
