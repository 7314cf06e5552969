import { hashOf, RespoolError } from "@respool/model";
import { chat } from "../../support/chat.ts";
import { type DiskState, isFolder, isLink } from "./disk-state.ts";
import type { Machine } from "./machine.ts";

/** By path, in a form that a tree and the disk share. */
export type Files = Record<string, string>;

/** What a user can see of a machine. */
export interface View {
  sessions: (string | null)[];
  /** Of the checkout's session, or `null` if it has none. */
  chat: string[] | null;
  tree: Files;
  ops: string[];
  files: Files;
}

export async function look(machine: Machine): Promise<View> {
  const { client, session } = machine;
  const sessions = (await client.sessions()).sessions.map(({ name }) => name).sort();
  try {
    const [said, tree, { ops }] = await Promise.all([chat(session), treeOf(machine), session.log({ all: true })]);
    return { sessions, chat: said, tree, ops: ops.map(({ id }) => id), files: filesIn(machine.read()) };
  } catch (error) {
    if (!(error instanceof RespoolError && error.code === "NO_CHECKOUT")) throw error;
    return { sessions, chat: null, tree: {}, ops: [], files: filesIn(machine.read()) };
  }
}

export async function treeOf({ session }: Machine): Promise<Files> {
  const files: Files = {};
  for (const entry of (await session.tree()).entries) {
    if (entry.type === "file") files[entry.path] = describeFile(entry.mode, entry.hash);
    else files[entry.path] = entry.type === "symlink" ? `link ${entry.target}` : "folder";
  }
  return files;
}

/** What the checkout holds, staged files too. */
export function filesIn(state: DiskState): Files {
  const files: Files = {};
  for (const [full, item] of state) {
    if (!full.startsWith("work/")) continue;
    const path = full.slice("work/".length);
    delete files[path.slice(0, Math.max(0, path.lastIndexOf("/")))];
    if (isFolder(item)) files[path] = "folder";
    else files[path] = isLink(item) ? `link ${item.bytes}` : describeFile(item.mode, hashOf(item.bytes));
  }
  return files;
}

function describeFile(mode: number, hash: string) {
  return `${(mode & 0o777).toString(8)} ${hash.slice(0, 8)}`;
}

/** Leaves out these paths, with all that is above or below them. */
export function without(files: Files, paths: readonly string[]): Files {
  const isRelated = (a: string, b: string) => `${a}/`.startsWith(`${b}/`) || b.startsWith(`${a}/`);
  return Object.fromEntries(Object.entries(files).filter(([path]) => !paths.some((other) => isRelated(path, other))));
}

/** How two sets of files differ, or the empty string. */
export function difference(found: Files, expected: Files) {
  const paths = [...new Set([...Object.keys(found), ...Object.keys(expected)])];
  return paths
    .filter((path) => found[path] !== expected[path])
    .map((path) => `${path} is ${found[path] ?? "absent"}, not ${expected[path] ?? "absent"}`)
    .join("; ");
}
