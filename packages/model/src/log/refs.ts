import { shownEntries } from "../chat/conversation.ts";
import { listed, RespoolError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { HASH_PATTERN } from "../objects.ts";
import type { History } from "./history.ts";
import type { OpId } from "./op.ts";
import { shownAs } from "./shown.ts";

/** The names that a ref can start with. */
export interface Names {
  head(): OpId;
  branch(name: string): OpId | undefined;
  /** The newest checkpoint with this label. */
  label(name: string): OpId | undefined;
  /** At least the first few ops whose id starts so. */
  withPrefix(prefix: string): OpId[];
}

const PREFIX = /^[0-9a-f]{4,64}$/i;
const STEPS_BACK = /~(\d*)$/;

/** Resolves `HEAD`, an op id, a branch, a label or a unique prefix, in that order, each with any number of `~n`. */
export function resolveRef(history: History, names: Names, ref: string): OpId {
  if (ref.length > LIMITS.ref)
    throw new RespoolError("UNKNOWN_REF", `A ref has at most ${LIMITS.ref} characters.`, "Give an op id.");
  const steps: number[] = [];
  let name = ref;
  for (let match = STEPS_BACK.exec(name); match; match = STEPS_BACK.exec(name)) {
    steps.unshift(match[1] ? Number(match[1]) : 1);
    name = name.slice(0, match.index);
  }
  return steps.reduce((id, back) => stepBack(history, id, back, ref), resolveName(history, names, name));
}

function resolveName(history: History, names: Names, name: string): OpId {
  if (name === "HEAD") return names.head();
  if (HASH_PATTERN.test(name) && history.findPoint(name)) return name;
  const named = names.branch(name) ?? names.label(name);
  if (named) return named;
  const matches = PREFIX.test(name) ? names.withPrefix(name.toLowerCase()) : [];
  if (matches.length > 1) {
    const candidates = listed(matches.map((id) => id.slice(0, 12)));
    throw new RespoolError("AMBIGUOUS_REF", `"${name}" starts several op ids: ${candidates}.`, "Give more of the id.");
  }
  if (matches[0]) return matches[0];
  throw new RespoolError(
    "UNKNOWN_REF",
    `No op, label or branch is called "${name}".`,
    "Run `respool log --all` to see them. An id needs at least four characters.",
    { subject: name },
  );
}

function stepBack(history: History, id: OpId, back: number, ref: string): OpId {
  let count = 0;
  for (const entry of shownEntries(history, history.point(id).chat))
    if (count++ === back) return shownAs(history, entry);
  throw new RespoolError(
    "UNKNOWN_REF",
    `"${ref}" goes back too far: that conversation has ${count} ${count === 1 ? "message" : "messages"}.`,
    "`respool context` shows the messages. `~0` is the last.",
  );
}

/** Refuses a label or branch name that a ref could never reach. */
export function requireRefName(name: string): string {
  if (name !== "HEAD" && !STEPS_BACK.test(name) && !name.includes("..") && !HASH_PATTERN.test(name)) return name;
  throw new RespoolError(
    "BAD_REQUEST",
    `"${name}" would be read as a different ref.`,
    "Choose a name that is not HEAD or an op id, has no `..`, and does not end in `~` or `~n`.",
  );
}
