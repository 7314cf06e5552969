import { type Action, type Header, type Op, type OpId, RespoolError, writeOp } from "@respool/model";
import { type Log, sessionIdOf } from "@respool/store";
import type { Engine } from "../engine.ts";
import { withImagesApart } from "../images-apart.ts";
import { carry } from "./carry.ts";
import { keyedImport } from "./import-keys.ts";
import { type Redacted, redact } from "./redact.ts";

/**
 * The one way to write an op, but for a join, which holds no words. Its secrets become placeholders, and their values
 * go in the store. `log` is unset for a session's first op, and `sources` are the messages that a new one is made of.
 * Call in the transaction that appends the op.
 */
export function writeOwnOp(
  engine: Engine,
  log: Log | undefined,
  header: Header,
  { kind, body: given }: Action,
  sources: readonly OpId[] = [],
): Op {
  const { secrets, objects } = engine.store;
  if (kind === "branch.created" || kind === "task.started") requireNoSecret(engine, header.branch);
  const author = header.author && (redact(engine, undefined, { name: header.author })?.body.name ?? header.author);

  const redacted: Redacted<Action["body"]> = redact(engine, log?.id, given) ?? {
    body: given,
    places: {},
    secrets: new Map(),
  };
  if (log && sources.length > 0) carry(secrets, log.id, sources, redacted);
  const isRedacted = Object.keys(redacted.places).length > 0;
  let body = isRedacted ? { ...redacted.body, redacted: true } : given;
  if (log && "imported" in body && body.imported && (isRedacted || secrets.hasAny(log.id)))
    body = { ...body, imported: keyedImport(secrets, body.imported) };

  const target = kind === "message.appended" ? withImagesApart(objects) : objects;
  const op = writeOp(target, { ...header, author }, { kind, body } as Action);
  if (isRedacted) secrets.add(log?.id ?? sessionIdOf(op.id), op.id, redacted.places, redacted.secrets.values());
  return op;
}

/** Checkouts and refs find a branch by its name, so no placeholder can stand in one. */
function requireNoSecret(engine: Engine, name: string): void {
  const [secret] = redact(engine, undefined, { name })?.secrets.values() ?? [];
  if (!secret) return;
  const hint = "Choose another, or allow it under `secrets` in the home's config.json. Nothing was recorded.";
  throw new RespoolError("BAD_REQUEST", `A branch's name cannot hold what looks like a secret (${secret.kind}).`, hint);
}
