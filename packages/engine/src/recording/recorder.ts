import {
  type Action,
  type Chat,
  type ChatEntry,
  diffChats,
  diffTrees,
  entriesOf,
  type Hash,
  isSameChat,
  type Message,
  type Native,
  type OpId,
  type Point,
  present,
  stateEffect,
} from "@respool/model";
import type { Mark, RecordingRow } from "@respool/store";
import { type Heard, subagentBranch } from "@respool/transcripts";
import { recordThrough } from "../record/capture.ts";
import type { Scope } from "../scope.ts";
import { deliverResults } from "../task/deliver.ts";
import { nativeIn } from "../transcript/native-line.ts";
import { wholeMessage } from "./backlog.ts";
import { isToolMark, marksOf, UNTIL_MARKED } from "./marks.ts";
import { ToolLeases } from "./tool-leases.ts";

/**
 * Writes what an agent's transcript says into its session, each message after the files that were marked for it. A
 * subagent's goes on a branch of its own. Use it with the folder to yourself, and in transactions that end with `save`.
 */
export class Recorder {
  readonly row: RecordingRow;
  readonly leases: ToolLeases;
  readonly #checkout: Scope;
  readonly #scope: Scope;
  #marks: Mark[];

  constructor(checkout: Scope, row: RecordingRow) {
    this.row = row;
    this.leases = new ToolLeases(checkout, row);
    this.#checkout = checkout;
    this.#scope = row.subagent ? checkout.on(subagentBranch(row.subagent)) : checkout;
    this.#marks = checkout.engine.store.recordings.marks(row.key);
  }

  get hasMarks(): boolean {
    return this.#marks.length > 0;
  }

  /** Whether a tool has run whose rows have not come yet. */
  get awaitsRows(): boolean {
    return this.#marks.some(isToolMark);
  }

  tied(name: string): OpId | undefined {
    return this.#scope.engine.store.recordings.tied(this.row.key, name);
  }

  /** Takes a row as stated by an op that is in the log already. */
  adopt(name: string, op: OpId): void {
    this.#scope.engine.store.recordings.tie(this.row.key, name, op);
    this.row.last = name;
  }

  mark(mark: Omit<Mark, "seq">): Mark {
    const added = this.#scope.engine.store.recordings.addMark(this.row.key, mark);
    this.#marks.push(added);
    return added;
  }

  missed(time: number, reason: string): void {
    this.#checkout.add(this.row.author, { kind: "recording.missed", body: { time, reason } });
  }

  /** Records the files of the newest mark, and gives up waiting for rows. */
  closeMarks(): void {
    const last = this.#marks.at(-1);
    if (last) this.#pin(last);
    this.#drop(this.#marks);
    // A gap lasts until the agent is heard again.
    if (this.row.lateUntil !== UNTIL_MARKED) this.row.lateUntil = null;
  }

  /** With `tree`, the message has those files, whatever is marked. */
  add(heard: Heard, tree?: Hash): void {
    if (this.tied(heard.name)) return;
    if (heard.after !== this.row.last) this.#goBack(heard.after, `${heard.name} went back`);
    if (heard.kind === "back") {
      const op = this.#goBack(heard.to, heard.name, this.#placed(heard.native));
      this.adopt(heard.name, op ?? this.#pointOf(heard.to).id);
      return;
    }
    const said = wholeMessage(this.#scope.engine.store.objects, heard);
    const isLate = this.#pinFor(said, tree);
    const native = this.#followsWithheld(heard) ? undefined : said.native;
    const message = { ...said, native: native && this.#placed(native) };
    const action: Action =
      heard.kind === "summary"
        ? { kind: "context.compacted", body: { ...this.#compaction(heard.keeps), message } }
        : { kind: "message.appended", body: { ...message, late: isLate || undefined } };
    this.adopt(heard.name, this.#append(action).id);
    deliverResults(this.#scope);
  }

  /** Gives the branch these files, without a look at the folder. */
  setTree(tree: Hash): void {
    const changes = diffTrees(this.#scope.engine.store.trees, this.#head.tree, tree);
    if (changes.length > 0) this.#append({ kind: "file.patched", body: { changes } });
  }

  save(): void {
    this.#scope.engine.store.recordings.put(this.row);
  }

  /** The bookkeeping that comes with such a message may quote what was withheld. */
  #followsWithheld({ after }: Heard): boolean {
    const { engine, log } = this.#scope;
    return after !== null && engine.store.shares.find(log.id) !== undefined && this.tied(after) === this.#start.id;
  }

  /** Whether the message is late. */
  #pinFor(message: Message, tree: Hash | undefined): boolean {
    const { own, pinned } = marksOf(message, tree ? [] : this.#marks, (id) => this.#toolOf(id));
    if (tree) this.setTree(tree);
    if (pinned) this.#pin(pinned);
    this.#drop(own);
    for (const block of message.content)
      if (block.type === "tool-result" && block.isError) this.leases.endCall(block.id);
    if (pinned && pinned.seq >= (this.row.lateUntil ?? 0)) this.row.lateUntil = null;
    return !tree && !pinned && this.row.lateUntil !== null;
  }

  #pin(mark: Mark): void {
    if (this.row.subagent) this.setTree(mark.tree);
    else recordThrough(this.#scope, this.row.author, mark);
  }

  #drop(marks: readonly Mark[]): void {
    for (const mark of marks) {
      this.#scope.engine.store.recordings.dropMark(mark);
      this.leases.endGrace(mark);
    }
    this.#marks = this.#marks.filter((mark) => !marks.includes(mark));
  }

  /** A result follows its call closely, so only the agent's latest reply is looked at. */
  #toolOf(id: string): string | undefined {
    if (!this.#marks.some(({ event, call }) => event === "after" && !call?.id)) return undefined;
    const { history } = this.#scope.log;
    for (const { message } of entriesOf(history, this.#pointOf(this.row.last).chat)) {
      const { kind, body } = history.reading(message);
      if (kind !== "message.appended" || body.role !== "assistant" || !this.#isOwn(message)) continue;
      return body.content.flatMap((block) => (block.type === "tool-call" && block.id === id ? [block.name] : []))[0];
    }
    return undefined;
  }

  /**
   * Follows the agent to an earlier place in its own conversation. The files stay, and so does what others have said.
   * Gives the op, if one was needed.
   */
  #goBack(name: string | null, tie: string, native?: Native): OpId | undefined {
    const { history } = this.#scope.log;
    const [from, to, head] = [this.#pointOf(this.row.last), this.#pointOf(name), this.#head];
    this.row.last = name;
    const { added, removed } = diffChats(history, head.chat, to.chat);
    const own = removed.filter(({ message }) => this.#isOwn(message));
    if (own.length === 0 && !(added.length > 0 && this.#isSame(head.chat, from.chat))) return undefined;
    const { id } = this.#append(
      own.length === removed.length
        ? { kind: "session.rewound", body: { to: to.id, only: "chat", native, ...stateEffect({ added, removed }, []) } }
        : { kind: "context.dropped", body: stateEffect({ added: [], removed: own }, []) },
    );
    this.#scope.engine.store.recordings.tie(this.row.key, tie, id);
    return id;
  }

  /** An agent's summary comes first, and stands for its own messages only. */
  #compaction(keeps: readonly string[]): ReturnType<typeof stateEffect> {
    const kept = new Set(keeps.map((name) => this.tied(name)));
    const entries: ChatEntry[] = [...entriesOf(this.#scope.log.history, this.#head.chat)].reverse();
    const removed = entries.filter(({ message }) => !kept.has(message) && this.#isOwn(message));
    return { ...stateEffect({ added: [], removed }, []), added: [{ position: this.#start.id }] };
  }

  /** Native records hold only while the log's conversation is the one that the agent wrote them in. */
  #placed(native: Native): Native {
    const { last } = this.row;
    const before = this.#pointOf(last);
    const goesOn =
      this.#isSame(this.#head.chat, before.chat) &&
      (last === null || nativeIn(this.#scope.log.history, before.id)?.row === last);
    return goesOn ? native : { ...native, detached: true };
  }

  #isSame(a: Chat, b: Chat): boolean {
    return isSameChat(this.#scope.log.history, a, b);
  }

  #isOwn(op: OpId): boolean {
    return this.#scope.engine.store.recordings.isTied(this.row.key, op);
  }

  #pointOf(name: string | null): Point {
    const op = name === null ? undefined : this.tied(name);
    return op ? this.#scope.log.history.point(op) : this.#start;
  }

  get #start(): Point {
    const { history, index } = this.#scope.log;
    return history.point(present(index.first(), "its first op").id);
  }

  /** A subagent's branch starts with no messages, and with the files as they were when it began. */
  get #head(): Point {
    const [scope, start] = [this.#scope, this.row.subagent ? this.#start : undefined];
    if (!start || scope.log.branch(scope.branch)) return scope.head;
    const changes = diffTrees(scope.engine.store.trees, start.tree, this.#marks[0]?.tree ?? this.#checkout.head.tree);
    return scope.addAfter(start.id, this.row.author, { kind: "branch.created", body: { changes } });
  }

  /** What the agent did itself is no news to it. */
  #append(action: Action): Point {
    const before = this.#head.id;
    const point = this.#scope.addAfter(before, this.row.author, action);
    if (this.row.told === before) this.row.told = point.id;
    return point;
  }
}
