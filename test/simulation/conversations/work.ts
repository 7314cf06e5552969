import assert from "node:assert/strict";
import { append, finishTask, patch, type Scope, startTask, tasks } from "@respool/engine";
import type { Block, Message } from "@respool/model";
import { without } from "../ledger.ts";
import { isMarker, linesOf, textOf } from "../lines.ts";
import { checkContexts } from "./contexts.ts";
import type { Action, Turn } from "./turn.ts";

/** Talking, editing, tasks and the network. */
export const WORK: Record<string, Action> = {
  say: { weight: 22, run: say },
  edit: { weight: 8, run: edit },
  read: { weight: 4, run: read },
  "task start": { weight: 2, refusals: ["BRANCH_EXISTS"], run: beginTask },
  "task finish": { weight: 5, refusals: ["UNKNOWN_BRANCH"], run: endTask },
  send: { weight: 20, run: ({ session, author }) => session.network.send(author) },
  deliver: { weight: 20, run: ({ session, author }) => session.network.deliver(author) },
  publish: {
    weight: 3,
    run: ({ scope: { engine, log }, before }) => engine.store.transaction(() => log.publish(before.id)),
  },
  partition: { weight: 1, run: ({ session }) => session.network.partition() },
};

export async function say(turn: Turn): Promise<void> {
  const { session, scope, call, before } = turn;
  const { op } = await append(scope, call, nextMessage(turn));
  const after = turn.did(op);
  session.said.set(op, scope.branch);
  assert.deepEqual([after.chat, after.tree], [[...before.chat, op], before.tree], "a message did not go at the end");
  seeDeliveries(turn, scope, op);
}

/** A request, a reply, a reply with calls, or a result. Some calls stay open, and some share an id. */
function nextMessage(turn: Turn): Message {
  const { random, session, before } = turn;
  const recent = before.chat.slice(-4).flatMap((message) => turn.blocksOf(message));
  const idsOf = (type: Block["type"]): string[] =>
    recent.flatMap((block) => (block.type === type && "id" in block ? [block.id] : []));
  const [open] = without(idsOf("tool-call"), idsOf("tool-result"));
  const text = session.newWord().repeat(random.chance(15) ? 40 : 1);
  if (open && random.chance(70)) return { role: "tool", content: [{ type: "tool-result", id: open, content: text }] };
  if (random.chance(50)) return { role: "user", content: [{ type: "text", text }] };
  const calls = Array.from({ length: random.int(3) }, (): Block => {
    const id = random.chance(20) ? "call_0" : session.newWord();
    return { type: "tool-call", id, name: "run", input: { text } };
  });
  return { role: "assistant", content: [{ type: "text", text }, ...calls] };
}

/** Adds a line to one of a few files, and may take one out. */
export async function edit(turn: Turn): Promise<void> {
  const { random, session, scope, call, author, before } = turn;
  const path = random.pick(["a", "b", "c"]);
  const lines = linesOf(author.replica.filesAt(before.id).find((file) => file.path === path) ?? { text: "" });
  const [at, line] = [random.int(lines.length + 1), session.newWord()];
  lines.splice(at, random.chance(25) && !isMarker(lines[at] ?? "") ? 1 : 0, line);
  const { op } = await patch(scope, call, { files: { [path]: { text: textOf(lines) } } });
  session.writers.set(line, op);
  assert(turn.did(op).lines.includes(line), "a write did not land");
}

function read({ random, scope, call }: Turn): void {
  checkContexts(scope, {
    as: random.pick([undefined, call.author]),
    last: random.pick([undefined, 1 + random.int(5)]),
  });
}

async function beginTask(turn: Turn): Promise<void> {
  const { random, session, scope, call, before } = turn;
  const prompt = random.chance(70) ? session.newWord() : undefined;
  const { branch } = await startTask(scope, call, { name: random.pick([undefined, "audit"]), prompt });
  const forked = turn.look(branch);
  if (prompt) session.said.set(forked.id, branch);
  const chat = prompt ? [...before.chat, forked.id] : before.chat;
  assert.deepEqual([forked.chat, forked.tree], [chat, before.tree], "a task did not start from the present");
  assert.equal(turn.look().id, before.id, "starting a task moved its parent");
}

async function endTask(turn: Turn): Promise<void> {
  const { random, session, scope, call, author } = turn;
  const task = random.pick(tasks(scope).tasks.filter(({ state }) => state === "running"));
  if (!task) return;
  const parent = scope.on(task.parent);
  const from = session.see(author.replica, parent.head.id).id;
  const outcome = random.pick(["done", "done", "failed", "cancelled"] as const);
  const { op, state, delivered } = await finishTask(scope, call, task.id, { outcome });
  session.see(author.replica, op);
  seeDeliveries(turn, parent, from);
  assert.equal(state, outcome, "a task did not end");
  assert.equal(session.views.get(parent.head.id)?.chat.includes(op), delivered, "a task misreports its delivery");
}

/** Each op after `from` adds one task's result at the end, and can be undone by itself. */
function seeDeliveries({ session, author: { replica } }: Turn, scope: Scope, from: string): void {
  for (let point = scope.head; point.id !== from; ) {
    const [after, before] = [session.see(replica, point.id), session.see(replica, point.parents[0] ?? "")];
    assert.equal(point.kind, "task.delivered");
    assert.deepEqual(
      [after.chat.slice(0, -1), after.tree],
      [before.chat, before.tree],
      "a delivery is not one message",
    );
    session.starts.set(after.id, before);
    session.said.set(after.chat.at(-1) ?? "", scope.branch);
    point = scope.log.history.point(before.id);
  }
}
