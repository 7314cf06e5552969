import {
  type Block,
  type GitState,
  type Hash,
  type Header,
  type History,
  type OpId,
  type Part,
  previewOf,
  type Role,
  rawBodyOf,
} from "@respool/model";
import { type ChangedPath, changedPaths } from "../changed-paths.ts";
import type { Scope } from "../scope.ts";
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
  if (reading.kind === "message.appended") {
    const { role, content } = reading.body;
    const isError = content.some((block) => block.type === "tool-result" && block.isError) || undefined;
    return { ...summary, role, preview: previewOf(content), isError };
  }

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
  if ("to" in body) Object.assign(summary, { to: body.to, only: body.only });
  if ("inverts" in body) summary.inverts = body.inverts;
  if ("session" in body) summary.session = body.session;
  if ("git" in body && body.git) summary.git = { branch: body.git.branch, commit: body.git.commit };
  return summary;
}

/** One op in full. */
export function show(
  scope: Scope,
  ref: string,
): OpSummary & { op: OpId; tree: Hash; body: unknown; content?: Block[] } {
  const { history } = scope.log;
  const { id, tree } = scope.resolve(ref);
  const reading = history.reading(id);
  const content = reading.kind === "message.appended" ? reading.body.content : undefined;
  return { op: id, ...summarize(history, id), tree, body: rawBodyOf(history.trees.objects, history.op(id)), content };
}
