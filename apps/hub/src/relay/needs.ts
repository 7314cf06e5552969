import {
  bodyObjectOf,
  decodeNode,
  EMPTY_TREE,
  effectSchema,
  type Hash,
  objectsOfEntry,
  parseBounded,
  parseOp,
  parseToFirstFault,
} from "@respool/model";
import { sessionIdOf } from "@respool/store";
import type { Role, Want } from "../storage/wanted.ts";

const MAY_NAME_OBJECTS = /"(object|changes|tree)"|\\u/;

/** The objects that an op names. It needs no ancestors, so a hub keeps no graph. */
export function wantsOfOp(session: string, text: string): Want[] {
  const op = MAY_NAME_OBJECTS.test(text) ? parseOp(text) : undefined;
  if (!op || "malformed" in op) return [];
  const isStart = op.parents.length === 0 && sessionIdOf(op.id) === session;
  const role = op.kind === "message.appended" ? "content" : isStart ? "start" : "effect";
  const body = bodyObjectOf(op);
  if (body !== undefined) return [[body, role]];
  return role === "content" ? [] : wantsOfBody(op.body, role);
}

export function namesMore(role: Role): boolean {
  return role !== "content" && role !== "lost";
}

/** The objects that an object names in turn. One that is malformed names none, and daemons find its op invalid. */
export function wantsOfObject([hash, role]: Want, content: Buffer): Want[] {
  try {
    if (role !== "tree") return namesMore(role) ? wantsOfBody(parseBounded(content.toString()), role) : [];
    const node = decodeNode(hash, content);
    const children = "shards" in node ? node.shards : [...node.children.values()];
    return children.flatMap((child) => (child?.type === "tree" ? tree(child.hash) : objectsOfEntry(child).map(file)));
  } catch {
    return [];
  }
}

function wantsOfBody(body: unknown, role: Role): Want[] {
  const { changes = [], tree: root } = parseToFirstFault(effectSchema, body).data ?? {};
  const files = changes.flatMap(({ after }) => objectsOfEntry(after).map(file));
  // Any later tree follows from the changes.
  return role === "start" && root ? [...files, ...tree(root)] : files;
}

function tree(hash: Hash): Want[] {
  return hash === EMPTY_TREE ? [] : [[hash, "tree"]];
}

function file(hash: Hash): Want {
  return [hash, "content"];
}
