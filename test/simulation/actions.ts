import assert from "node:assert/strict";
import { append, patch, resolve, rewind, undoOrRedo } from "@respool/engine";
import type { Author } from "./author.ts";
import { without } from "./ledger.ts";
import { BINARY, isMarker, linesOf, textOf } from "./lines.ts";
import type { File } from "./replica.ts";
import type { View, World } from "./world.ts";

/** Something that an author may do. It calls the engine, and tells `world.made` what each new op was meant to do. */
export interface Action {
  /** How often it is chosen, against the others. Each run scales it at random. */
  weight: number;
  run(world: World, author: Author): void | Promise<void>;
}

/** Few, so that authors collide. `d` is a file to some and a folder to others. */
const PATHS = ["a", "b", "c.txt", "d", "d/e", "d/f"];

export const ACTIONS: Record<string, Action> = {
  append: { weight: 12, run: say },
  edit: { weight: 14, run: changing(editLines) },
  create: { weight: 3, run: changing(create) },
  delete: { weight: 1, run: changing((_, { path }) => ({ [path]: null })) },
  rename: { weight: 2, run: changing(rename) },
  chmod: { weight: 1, run: changing((_, { path, text, mode }) => ({ [path]: { text, mode: mode ^ 0o111 } })) },
  resolve: { weight: 4, run: settleConflict },
  rewind: { weight: 3, run: goBack },
  undo: { weight: 2, run: (world, author) => invert(world, author, "undo") },
  redo: { weight: 1, run: (world, author) => invert(world, author, "redo") },
  send: { weight: 18, run: ({ network }, author) => network.send(author) },
  deliver: { weight: 24, run: ({ network }, author) => network.deliver(author) },
  publish: { weight: 3, run: publish },
  partition: { weight: 1, run: ({ network }) => network.partition() },
};

type Writes = Record<string, { text: string; mode?: number } | null>;

export async function write(world: World, author: Author, files: Writes): Promise<void> {
  const before = world.look(author);
  const { op } = await patch(author.replica.scope, author.replica.call, { files });
  const after = world.made(author, op, ({ files }) => world.files.edited(op, before.files, files));
  for (const [path, file] of Object.entries(files))
    assert.equal(after.files.find((other) => other.path === path)?.text, file?.text, "a write did not land");
}

export function newFile(world: World): { text: string } {
  const { random } = world;
  return { text: textOf([...(random.chance(10) ? [BINARY] : []), ...world.newLines(2 + random.int(12))]) };
}

/** Makes an action of a change to one of the author's files. With no files, it creates one. */
function changing(change: (world: World, file: File, all: File[]) => Writes): Action["run"] {
  return async (world, author) => {
    const { files } = world.look(author);
    const writes = files.length > 0 ? change(world, world.random.pick(files), files) : { a: newFile(world) };
    if (Object.keys(writes).length > 0) await write(world, author, writes);
  };
}

function freePath({ random }: World, files: File[]): string | undefined {
  const clash = (a: string, b: string): boolean => `${a}/`.startsWith(`${b}/`) || b.startsWith(`${a}/`);
  return random.pick(PATHS.filter((path) => !files.some((file) => clash(path, file.path))));
}

function create(world: World, _: File, all: File[]): Writes {
  const path = freePath(world, all);
  return path ? { [path]: newFile(world) } : {};
}

/** Inserts, replaces or deletes lines, also inside a conflict, and leaves its markers. */
function editLines(world: World, file: File): Writes {
  const { random } = world;
  const lines = linesOf(file);
  const first = lines[0] === BINARY ? 1 : 0;
  const at = first + random.int(lines.length + 1 - first);
  const markers = lines.splice(at, random.int(3)).filter(isMarker);
  lines.splice(at, 0, ...world.newLines(random.int(3)), ...markers);
  return { [file.path]: { text: textOf(lines) } };
}

/** Markers that move to another path are ordinary text there, which the oracle would take for strays. */
function rename(world: World, file: File, all: File[]): Writes {
  const path = freePath(world, all);
  if (!path || linesOf(file).some(isMarker)) return {};
  const text = world.random.chance(50) ? file.text : editLines(world, file)[file.path]?.text;
  return { [file.path]: null, [path]: { text: text ?? "", mode: file.mode } };
}

async function say(world: World, author: Author): Promise<void> {
  const before = world.look(author);
  const content = `${world.newLines(1)}`;
  const { op } = await append(author.replica.scope, author.replica.call, { role: "user", content });
  if (author.lastMessage) world.chat.continues(author.lastMessage, op);
  author.lastMessage = op;
  const after = world.made(author, op, () => world.chat.ledger.note(op, [op], []));
  assert.deepEqual([after.chat, after.files], [[...before.chat, op], before.files], "a message did not go at the end");
}

/** Takes a side, or keeps every side's lines and deletes the markers. */
async function settleConflict(world: World, author: Author): Promise<void> {
  const { random } = world;
  const before = world.look(author);
  const file = random.pick(before.files.filter(({ sides }) => sides > 0)) as File | undefined;
  if (!file) return;
  const { path } = file;
  const lines = linesOf(file);
  if (lines.some(isMarker) && random.chance(50)) {
    await write(world, author, { [path]: { text: textOf([...new Set(lines.filter((line) => !isMarker(line)))]) } });
  } else {
    const take = 1 + random.int(file.sides);
    const { op } = await resolve(author.replica.scope, author.replica.call, { path, take });
    world.made(author, op, ({ files }) => world.files.edited(op, before.files, files));
  }
  assert(!world.look(author).files.some((after) => after.path === path && after.sides > 0), "a conflict stayed");
}

async function goBack(world: World, author: Author): Promise<void> {
  const { random } = world;
  const before = world.look(author);
  const to = random.pick(random.chance(70) ? author.visited.slice(-6) : author.replica.ops());
  const only = random.chance(80) ? undefined : random.pick(["files", "chat"] as const);
  const target = world.views.get(to) as View;
  const [{ chat }, { files }] = [only === "files" ? before : target, only === "chat" ? before : target];
  const op = (await rewind(author.replica.scope, author.replica.call, { to, only })).op ?? "";
  const done = { op, added: without(chat, before.chat), removed: without(before.chat, chat) };
  const after = world.made(author, op, () => {
    world.chat.ledger.note(op, done.added, done.removed);
    if (only !== "chat") world.files.rewound(op, before.files, files);
  });
  assert.deepEqual([after.chat, after.files], [chat, files], "a rewind did not reach its target");
  author.undo.push(done);
  author.redo = [];
  // Naming a draft publishes it, which is news to its own replica too.
  author.lastMessage = undefined;
}

async function invert(world: World, author: Author, step: "undo" | "redo"): Promise<void> {
  const last = author[step].pop();
  if (!last) return;
  const before = world.look(author);
  const { op, inverts } = await undoOrRedo(author.replica.scope, author.replica.call, step, {});
  assert.equal(inverts, last.op, `${step} chose another op`);
  const done = {
    op,
    added: without(last.removed, before.chat),
    removed: last.added.filter((message) => before.chat.includes(message)),
  };
  world.made(author, op, ({ files }) => {
    world.chat.ledger.note(op, done.added, done.removed);
    world.files.edited(op, before.files, files);
  });
  author[step === "undo" ? "redo" : "undo"].push(done);
}

function publish(world: World, author: Author): void {
  world.look(author);
  author.replica.publish();
}
