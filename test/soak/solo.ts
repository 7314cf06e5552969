import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import type { Client, SessionClient } from "@respool/client";
import { chat } from "../support/chat.ts";
import { describeFile, snapshot } from "../support/files.ts";
import type { Random } from "../support/random.ts";
import type { Load, Send } from "./load.ts";
import { allOps, PointReader } from "./points.ts";
import { type Edits, edited, type Files, User } from "./user.ts";

interface State {
  chat: readonly string[];
  files: Files;
}

/** One client with a folder to itself, so a plain model says exactly what each point and the disk must hold. */
export class Solo implements Load {
  readonly dir: string;
  readonly #id: string;
  readonly #random: Random;
  readonly #user: User;
  readonly #mayBulk: boolean;
  readonly #points: (State & { op: string })[] = [];
  #checked = 0;
  #now: State = { chat: [], files: {} };
  /** Where the request in flight leads. */
  #next: State | undefined;
  /** Whether a path is there both before and after that request, as it was sent. Later edits do not change this. */
  #kept: (path: string) => boolean = () => true;
  /** Where an undo leads, while that takes no merging. */
  #undone: State | undefined;
  #names = 0;

  constructor(dir: string, id: string, random: Random, mayBulk: boolean) {
    this.dir = dir;
    this.#id = id;
    this.#random = random;
    this.#user = new User(dir, random);
    this.#mayBulk = mayBulk;
  }

  /** Whether the request in flight writes files. */
  get isMoving(): boolean {
    return this.#next !== undefined && this.#next.files !== this.#now.files;
  }

  /** Whether the disk is part of the way through a move, or at its end with no reply yet. */
  get isDisturbed(): boolean {
    return this.isMoving && !isDeepStrictEqual(snapshot(this.dir), this.#now.files);
  }

  clients(client: Client, send: Send, aim?: string): (() => Promise<void>)[] {
    let steps = 0;
    const isBulk = (): boolean => (steps++ === 0 && aim === "bulk checkpoint") || this.#random.chance(2);
    return [() => this.#step(client, send, this.#mayBulk && isBulk())];
  }

  editWhileDown(): void {
    // A file that the move adds or removes looks the same whether the user removed it or the move did.
    // In a subfolder, what is staged there would decide whether the user finds that folder empty.
    const mayRemove = (path: string): boolean =>
      !path.includes("/") && path in this.#now.files && (!this.#next || this.#kept(path));
    if (this.#random.chance(60)) this.#apply(this.#user.edit(mayRemove));
  }

  async check(client: Client, all: boolean): Promise<void> {
    const session = client.session(this.#id);
    // The disk is read first: recovery may not wait for a request.
    const found = { files: snapshot(this.dir), chat: await chat(session) };
    if (this.#next && !isDeepStrictEqual(found, this.#now) && isDeepStrictEqual(found, this.#next))
      [this.#now, this.#undone] = [this.#next, undefined];
    assert.deepEqual(found, this.#now, `${this.dir}: chat and files are both old or both new, with later edits`);
    // A move that changes nothing may or may not be on the undo stack.
    if (isDeepStrictEqual(this.#now, this.#next)) this.#undone = undefined;
    this.#next = undefined;

    const ops = await allOps(session);
    for (const { op } of this.#points) assert.ok(ops.has(op), `${this.dir}: the acknowledged op ${op} is there`);
    const reader = new PointReader(session);
    for (const { op, ...state } of this.#points.slice(all ? 0 : this.#checked))
      assert.deepEqual({ chat: await chat(session, op), files: await reader.files(op) }, state, `${this.dir} at ${op}`);
    this.#checked = this.#points.length;
  }

  async #step(client: Client, send: Send, isBulk: boolean): Promise<void> {
    const [random, session] = [this.#random, client.session(this.#id)];
    if (isBulk) {
      this.#apply(this.#user.addBulk());
      return this.#act(send, "bulk checkpoint", this.#now, () => session.checkpoint());
    }
    if (this.#undone && random.chance(40)) return this.#move(send, "undo", this.#undone, () => session.undo());
    if ("bulk/large" in this.#now.files && random.chance(60)) this.#apply(this.#user.removeBulk(this.#now.files));
    if (random.chance(70)) this.#apply(this.#user.edit());
    if (random.chance(15)) this.#apply(this.#user.reshape());

    const choice = this.#points.length === 0 ? 0 : random.int(100);
    if (choice < 30) return this.#append(send, session);
    if (choice < 50) return this.#act(send, "checkpoint", this.#now, () => session.checkpoint());
    if (choice < 60) return this.#merge(client, send);
    const { op, ...target } = random.pick(random.chance(70) ? this.#points.slice(-8) : this.#points);
    return this.#move(send, "rewind", target, () => session.rewind({ to: op }));
  }

  /** Some are too long for an op's text, and are stored as objects. */
  #message(): { role: "user"; content: string } {
    return { role: "user", content: `message ${++this.#names}${this.#random.chance(5) ? " long".repeat(1000) : ""}` };
  }

  async #append(send: Send, session: SessionClient): Promise<void> {
    const [message, { chat, files }] = [this.#message(), this.#now];
    this.#undone = undefined;
    await this.#act(send, "append", { chat: [...chat, message.content], files }, () => session.append(message));
  }

  /** Makes a branch, adds files and a message there, and merges it. */
  async #merge(client: Client, send: Send): Promise<void> {
    const name = `side-${++this.#names}`;
    const [session, side] = [client.session(this.#id), client.session(this.#id, { branch: name })];
    await this.#act(send, "branch", this.#now, () => session.branch({ name }));
    const texts = ["merged/a", "merged/b", "c"].map((path) => [path, this.#random.bytes(16).toString("hex")] as const);
    const files = Object.fromEntries(texts.map(([path, text]) => [path, { text, mode: 0o644 }]));
    const edits = Object.fromEntries(texts.map(([path, text]) => [path, describeFile(0o644, Buffer.from(text))]));
    const patched = { chat: this.#now.chat, files: edited(this.#now.files, edits) };
    this.#points.push({ op: (await send("patch", () => side.patch({ files }))).op, ...patched });
    const message = this.#message();
    const merged = { chat: [...patched.chat, message.content], files: patched.files };
    this.#points.push({ op: (await send("append", () => side.append(message))).op, ...merged });
    await this.#move(send, "merge", merged, () => session.merge({ from: name }));
  }

  async #move(send: Send, name: string, next: State, request: () => Promise<{ op: string | null }>): Promise<void> {
    const before = this.#now;
    await this.#act(send, name, next, request);
    this.#undone = name === "undo" ? undefined : before;
    assert.deepEqual(snapshot(this.dir), next.files, `${this.dir}: the files after an acknowledged ${name}`);
  }

  async #act(send: Send, name: string, next: State, request: () => Promise<{ op: string | null }>): Promise<void> {
    const { op } = await send(name, () => {
      const { files } = this.#now;
      this.#next = next;
      this.#kept = (path) => path in files && path in next.files;
      return request();
    });
    this.#points.push({ op: op as string, ...next });
    [this.#now, this.#next] = [next, undefined];
  }

  #apply(edits: Edits): void {
    const after = (state: State): State => ({ chat: state.chat, files: edited(state.files, edits) });
    const [now, undone, wasMoving] = [this.#now, this.#undone, this.isMoving];
    const overlaps = Object.keys(edits).some((path) => undone?.files[path] !== now.files[path]);
    this.#undone = undone && !overlaps ? after(undone) : undefined;
    this.#now = after(now);
    if (this.#next) this.#next = wasMoving ? after(this.#next) : { ...this.#next, files: this.#now.files };
  }
}
