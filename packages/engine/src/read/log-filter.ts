import { BODY_SCHEMAS, listed, type Point, RespoolError, textOf } from "@respool/model";
import type { Scope } from "../scope.ts";
import { messageShownBy } from "./summary.ts";
import { isWithin, treePath } from "./tree-path.ts";

export interface LogFilters {
  by?: string;
  path?: string;
  kind?: string;
  grep?: string;
}

type Test = (point: Point) => boolean;

/** Whether an op passes every filter that is given. Undefined if none is. */
export function filterOf(scope: Scope, { by, path, kind, grep }: LogFilters): Test | undefined {
  // Those that read no body come first.
  const tests: Test[] = [];
  if (by !== undefined) tests.push(({ author }) => author === by);
  if (kind !== undefined) tests.push(ofKinds(kind.split(",")));
  if (path !== undefined) tests.push(changing(scope, treePath(scope, path)));
  if (grep !== undefined) tests.push(saying(scope, grep.toLowerCase()));
  return tests.length === 0 ? undefined : (point) => tests.every((test) => test(point));
}

function ofKinds(names: readonly string[]): Test {
  const families = new Set(Object.keys(BODY_SCHEMAS).map(familyOf));
  // A whole kind that this version lacks may come from a later one.
  const unknown = names.find((name) => !name.includes(".") && !families.has(name));
  if (unknown !== undefined) {
    const hint = `Give a kind, such as \`file.patched\`, or a family: ${listed([...families], families.size)}.`;
    throw new RespoolError("BAD_REQUEST", `No kind of op is called "${unknown}".`, hint);
  }
  return ({ kind }) => names.includes(kind) || names.includes(familyOf(kind));
}

function familyOf(kind: string): string {
  return kind.split(".")[0] ?? kind;
}

function changing({ log: { history } }: Scope, wanted: string): Test {
  return ({ id, kind }) => {
    if (kind === "message.appended") return false;
    const { body } = history.reading(id);
    const changes = ("changes" in body && body.changes) || [];
    return changes.some(({ path }) => isWithin(path, wanted));
  };
}

/** Plain text and not a pattern, which could hold up the daemon for every session. */
function saying({ log: { history } }: Scope, words: string): Test {
  const has = (text: string): boolean => text.toLowerCase().includes(words);
  const holds = (value: unknown): boolean =>
    typeof value === "object" && value !== null ? Object.values(value).some(holds) : has(String(value));
  return ({ id }) =>
    (messageShownBy(history, id)?.content ?? []).some(
      (block) => has(textOf(block)) || (block.type === "tool-call" && holds(block.input)),
    );
}
