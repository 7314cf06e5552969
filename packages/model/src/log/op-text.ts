import { z } from "zod";
import { isTooDeep, parseBounded, requireAffordable } from "../bounded-json.ts";
import { systemCode } from "../errors.ts";
import { hashSchema } from "../files/entry.ts";
import { parseToFirstFault } from "../first-fault.ts";
import { LIMITS } from "../limits.ts";
import { hashOf, type Objects } from "../objects.ts";
import {
  type Action,
  BODY_SCHEMAS,
  effectSchema,
  type Header,
  type Kind,
  nameSchema,
  OP_VERSION,
  type OpId,
  type Reading,
} from "./op.ts";

/** A longer body is stored as an object, which keeps Automerge documents small. */
const MAX_INLINE_BODY = 4096;
const HOT = 100;
const UNREADABLE = `its body is missing, not JSON, over ${LIMITS.opBody / 2 ** 20} MiB or ${LIMITS.jsonValues} values, or nested over ${LIMITS.nesting} deep`;

const envelopeSchema = z.object({
  v: z.int().min(1),
  kind: nameSchema,
  parents: z.array(hashSchema).max(LIMITS.parents),
  branch: nameSchema,
  author: z.unknown().optional(),
  time: z.unknown().optional(),
  body: z.unknown().optional(),
});
/** Compiled, these take a third of the time, which shows in a backlog. Compiling would slow a start. */
const [envelope, authorName] = [compiledOnceHot(envelopeSchema), compiledOnceHot(nameSchema)];
const messageBody = compiledOnceHot(BODY_SCHEMAS["message.appended"]);
const storedBody = z.strictObject({ object: hashSchema });

/** A well-formed op: it has a place in the graph, whether or not it proves valid. */
export interface Op extends Header {
  id: OpId;
  text: string;
  v: number;
  kind: string;
  /** As written: possibly invalid, possibly a reference to an object. */
  body: unknown;
}

/** The stored bodies of ops that were just written, so that folding one need not fetch and check what was in hand. */
const written = new WeakMap<Op, string>();

/** Writes an op's text, moving a large body into `objects`. */
export function writeOp(objects: Objects, header: Header, { kind, body }: Action): Op {
  const json = JSON.stringify(body);
  const bytes = Buffer.from(json);
  const stored = bytes.length > MAX_INLINE_BODY ? { object: objects.put(bytes) } : body;
  const { parents, branch, author, time } = header;
  const v = OP_VERSION;
  const text = JSON.stringify({
    v,
    kind,
    parents,
    branch,
    author: author ?? undefined,
    time: time ?? undefined,
    body: stored,
  });
  const op = { v, kind, parents, branch, author, time, id: hashOf(text), text, body: stored };
  if (stored !== body && bytes.length <= LIMITS.opBody) written.set(op, json);
  return op;
}

/** Reads an op's text, or says why it is no op at all. */
export function parseOp(text: string): Op | { malformed: string } {
  let json: unknown;
  try {
    requireAffordable(text, 1);
    json = JSON.parse(text);
  } catch (error) {
    return { malformed: error instanceof RangeError ? error.message : "it is not JSON" };
  }
  const parsed = envelope().safeParse(json);
  if (!parsed.success) return { malformed: firstIssue(parsed.error) };
  const { v, kind, parents, branch, author, time, body } = parsed.data;
  return {
    v,
    kind,
    parents,
    branch,
    id: hashOf(text),
    text,
    author: authorName().safeParse(author).data ?? null,
    time: typeof time === "number" && Number.isFinite(time) ? time : null,
    body,
  };
}

/** The object that holds this op's body, if it is stored apart. */
export function bodyObjectOf(op: Op): string | undefined {
  const isReference = typeof op.body === "object" && op.body !== null && "object" in op.body;
  return isReference ? storedBody.safeParse(op.body).data?.object : undefined;
}

/** An op's body as JSON, fetched from `objects` if it is stored apart. `undefined` if it is not JSON, or is over a limit. */
export function rawBodyOf(objects: Objects, op: Op): unknown {
  const object = bodyObjectOf(op);
  const json = written.get(op);
  // It serves once, so that an op which is kept does not keep its body.
  written.delete(op);
  if (object === undefined) return isTooDeep(op.body) ? undefined : op.body;
  return parseJson(json ?? textOfBody(objects, object));
}

function textOfBody(objects: Objects, hash: string): string {
  try {
    const content = objects.get(hash);
    return content.length > LIMITS.opBody ? "" : content.toString();
  } catch (error) {
    if (systemCode(error) === "TOO_LARGE") return "";
    throw error;
  }
}

function parseJson(text: string): unknown {
  try {
    return parseBounded(text);
  } catch {
    return undefined;
  }
}

/** Checks an op's body against its kind. */
export function readOp(objects: Objects, op: Op): Reading | { invalid: string } {
  if (op.v !== OP_VERSION) return { invalid: `it has version ${op.v}, which needs a newer Respool` };
  const known = Object.hasOwn(BODY_SCHEMAS, op.kind);
  const body = rawBodyOf(objects, op);
  if (body === undefined) return { invalid: UNREADABLE };
  const schema = op.kind === "message.appended" ? messageBody() : known ? BODY_SCHEMAS[op.kind as Kind] : effectSchema;
  const parsed = parseToFirstFault<unknown>(schema, body);
  if (!parsed.success) return { invalid: `its body is malformed (${firstIssue(parsed.error)})` };
  return { kind: known ? op.kind : "unknown", body: parsed.data } as Reading;
}

function compiledOnceHot<T>(schema: z.ZodType<T>): () => z.ZodType<T> {
  let [uses, current] = [0, schema];
  return () => {
    if (++uses === HOT) current = z.compile(schema);
    return current;
  };
}

function firstIssue({ issues: [issue] }: z.ZodError): string {
  // The message may quote a key of any length.
  const message = issue?.message.slice(0, 200).toWellFormed() ?? "";
  return issue?.path.length ? `${issue.path.join(".")}: ${message}` : message;
}
