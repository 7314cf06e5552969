import { type Message, messageAt, newMessages, type OpId, type Outcome, RespoolError } from "@respool/model";
import { requireFreeName } from "../branch/branches.ts";
import { type Call, settle } from "../call.ts";
import { locate } from "../locate.ts";
import { afterCapture } from "../record/after-capture.ts";
import { isLive, type Scope } from "../scope.ts";
import { deliverResults } from "./deliver.ts";
import { type Task, tasksOf } from "./tasks.ts";

const ENDINGS: Record<Outcome, string> = { done: "finished", failed: "failed", cancelled: "was cancelled" };

export function tasks({ log }: Scope): { tasks: Task[] } {
  return { tasks: tasksOf(log) };
}

/** Captures, and forks the branch `task/<name>` from the present. The caller's own branch does not change. */
export function startTask(
  scope: Scope,
  call: Call,
  { name, prompt }: { name?: string; prompt?: string },
): Promise<Task & { op: OpId }> {
  const { log } = scope;
  return afterCapture(scope, call, {}, () => {
    let number = 1;
    while (log.branch(`task/${number}`)) number++;
    const body = { name: name ?? `${number}`, parent: scope.branch };
    const branch = scope.on(`task/${body.name}`);
    requireFreeName(scope, branch.branch);
    if (log.branch(branch.branch))
      throw new RespoolError("BRANCH_EXISTS", `There was a branch ${branch.branch} before.`, "Choose another name.");
    const { id } = branch.addAfter(scope.head.id, call.author, { kind: "task.started", body });
    if (prompt !== undefined) branch.add(call.author, { kind: "message.appended", body: said(prompt) });
    return settle(call, { op: id, ...findTask(scope, id) });
  });
}

/** Ends a task, and delivers its result into the parent as one message. Its files stay on its branch, to be merged. */
export async function finishTask(
  scope: Scope,
  call: Call,
  ref: string,
  request: { outcome?: Outcome; result?: string },
): Promise<Task & { op: OpId }> {
  const { outcome = "done" } = request;
  const { id, name, branch, parent } = findTask(scope, ref);
  const through = (target: string): Scope =>
    scope.branch === target
      ? scope
      : isLive(scope.log, target)
        ? locate(scope.engine, scope.log.id, { branch: target }, "write")
        : scope.on(target);
  await afterCapture(through(branch), call, {}, () => {});
  const receiver = through(parent);
  return afterCapture(receiver, call, {}, () => {
    const { state } = findTask(scope, id);
    if (state !== "running")
      throw new RespoolError(
        "TASK_ENDED",
        `The task ${name} has ended: it ${ENDINGS[state]}.`,
        "`respool task list` shows the tasks.",
      );
    const worker = scope.on(branch);
    const result = request.result ?? (outcome === "done" ? lastReply(worker, id) : undefined);
    const message = said(`Task "${name}" ${ENDINGS[outcome]}${result ? `:\n\n${result}` : "."}`);
    const { id: op } = worker.add(call.author, { kind: "task.finished", body: { task: id, outcome, message } });
    if (isLive(scope.log, parent)) deliverResults(receiver);
    return settle(call, { op, ...findTask(scope, id) });
  });
}

function findTask({ log }: Scope, ref: string): Task {
  const all = tasksOf(log);
  const task =
    all.findLast(({ name, branch }) => name === ref || branch === ref) ??
    all.find(({ id }) => ref.length >= 4 && id.startsWith(ref));
  if (task) return task;
  throw new RespoolError("UNKNOWN_TASK", `There is no task "${ref}".`, "`respool task list` shows the tasks.");
}

/** The last thing that the assistant said on a task's branch. */
function lastReply({ log: { history }, head }: Scope, started: OpId): string | undefined {
  const replies = newMessages(history, head, history.point(started)).map(({ entry }) => messageAt(history, entry));
  const texts = replies.map(({ role, content }) =>
    content.flatMap((block) => (role === "assistant" && block.type === "text" ? [block.text] : [])).join("\n\n"),
  );
  return texts.findLast((text) => text.trim() !== "");
}

function said(text: string): Message {
  return { role: "user", content: [{ type: "text", text }] };
}
