import {
  type Block,
  type GitState,
  type Hash,
  type Header,
  type History,
  type Message,
  messageIn,
  type OpId,
  type Outcome,
  type Part,
  previewOf,
  type Role,
  rawBodyOf,
} from "@respool/model";
import { type ChangedPath, changedPaths } from "../changed-paths.ts";
import type { Scope } from "../scope.ts";
import { isRedacted, type Readings, readingsOf } from "../secrets/restore.ts";
import { describeFlags } from "./warnings.ts";

const FIRST_FILES = 10;

/** An op as a line of the log. */
export interface OpSummary extends Header {
  id: OpId;
  kind: string;
  role?: Role;
  preview?: string;
  isError?: boolean;
  label?: string;
  files?: { count: number; first: ChangedPath[] };
  messages?: { added: number; removed: number };
  to?: OpId;
  from?: OpId;
  source?: string;
  task?: { id: OpId; name: string; outcome?: Outcome };
  imported?: boolean;
  late?: boolean;
  redacted?: boolean;
  off?: boolean;
  only?: Part;
  inverts?: OpId;
  session?: string;
  git?: GitState;
  problem?: string;
  flags?: string[];
}

export function summarize(history: History, id: OpId): OpSummary {
  const { kind, parents, author, time, branch, problem } = history.point(id);
  const summary: OpSummary = { id, kind, parents, author, time, branch, problem: problem ?? undefined };
  const reading = history.reading(id);
  const message = messageShownBy(history, id);
  if (message) {
    const isError = message.content.some((block) => block.type === "tool-result" && block.isError) || undefined;
    Object.assign(summary, { role: message.role, preview: previewOf(message.content), isError });
  }
  if ("imported" in reading.body && reading.body.imported) summary.imported = true;
  if (isRedacted(reading)) summary.redacted = true;
  if ("late" in reading.body) summary.late = reading.body.late;
  if (reading.kind === "message.appended") return summary;

  const { body } = reading;
  if (body.changes?.length) {
    const changed = changedPaths(body.changes);
    summary.files = { count: changed.length, first: changed.slice(0, FIRST_FILES) };
  }
  if (body.added || body.removed)
    summary.messages = { added: body.added?.length ?? 0, removed: body.removed?.length ?? 0 };
  if (reading.kind === "branch.joined") summary.flags = describeFlags(history, history.point(id));
  if ("label" in body) summary.label = body.label;
  if ("name" in body) summary.label = body.name;
  if ("format" in body) summary.label = body.format;
  if ("reason" in body) summary.preview = body.reason;
  if ("to" in body) summary.to = body.to;
  if ("toward" in body) summary.to = body.toward;
  if ("onto" in body) summary.to = body.onto;
  if ("pins" in body) summary.to = body.pins;
  if ("only" in body) summary.only = body.only;
  if ("from" in body) summary.from = body.from;
  if ("source" in body) summary.source = body.source;
  if ("head" in body) summary.from = body.head;
  if ("hashes" in body) summary.preview = body.path;
  if ("guard" in body) summary.label = body.guard;
  if ("target" in body) Object.assign(summary, { label: body.target, off: body.off });
  if (kind.startsWith("task.")) summary.task = taskOf(history, id);
  if ("inverts" in body) summary.inverts = body.inverts;
  if ("session" in body) summary.session = body.session;
  if ("git" in body && body.git) summary.git = { branch: body.git.branch, commit: body.git.commit };
  return summary;
}

/** The message that an op holds, or the one that it replays or delivers. */
export function messageShownBy(history: Readings, id: OpId): Message | undefined {
  const reading = history.reading(id);
  const repeats = reading.kind === "message.picked" || reading.kind === "task.delivered";
  return messageIn(repeats ? history.reading(reading.body.added?.[0]?.message ?? id) : reading);
}

function taskOf(history: History, id: OpId): OpSummary["task"] {
  const { kind, body } = history.reading(id);
  if (kind === "task.started") return { id, name: body.name };
  const task = "task" in body ? taskOf(history, body.task) : undefined;
  const { body: ending } = history.reading((kind === "task.delivered" && body.added?.[0]?.message) || id);
  return task && { ...task, outcome: "outcome" in ending ? ending.outcome : undefined };
}

/** One op in full. With `secrets`, its `content` has them, though its `body` is still as it is in the log. */
export function show(
  scope: Scope,
  ref: string,
  secrets?: boolean,
): OpSummary & { op: OpId; tree: Hash; body: unknown; content?: Block[] } {
  const { history } = scope.log;
  const { id, tree } = scope.resolve(ref);
  const content = messageShownBy(readingsOf(scope, secrets), id)?.content;
  return { op: id, ...summarize(history, id), tree, body: rawBodyOf(history.trees.objects, history.op(id)), content };
}
