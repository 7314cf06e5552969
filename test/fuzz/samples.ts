import { BODY_SCHEMAS, type Entry, type Kind } from "@respool/model";
import type { Random } from "../support/random.ts";
import { anthropicRequest, jsonl, openAiMessages, SAMPLES } from "../transcripts/rows.ts";
import { mutateBytes, mutateJson, mutateText } from "./mutate.ts";

export const FILES = { a: "one\ntwo\nthree\n", "d/b c": "no newline", "d/é": "crlf\r\nlines\r\n" };
const PATHS = [...Object.keys(FILES), "d", "new", "link", "link/through", "a/below", ".gitignore"];

export const CALL = { type: "tool-call", id: "c", name: "edit", input: { path: "a" } } as const;
const MESSAGES = [
  {
    role: "user",
    content: [
      { type: "text", text: "ask" },
      { type: "image", mediaType: "image/png", data: "AAAA" },
    ],
  },
  { role: "assistant", content: [{ type: "thinking", text: "hm", signature: "s" }, CALL] },
  { role: "tool", content: [{ type: "tool-result", id: "c", content: [{ type: "text", text: "done" }] }] },
  { role: "user", content: [{ type: "text", text: "ask" }], native: { agent: "pi", records: ['{"type":"message"}'] } },
];

/** What an op can name. */
export interface Surroundings {
  ops: string[];
  /** What a change may put at a path. */
  entries: Entry[];
  entryAt(op: string, path: string): Entry | null;
}

/** An op of any kind whose fields name real things, at random. A third are then damaged. */
export function someOp(random: Random, { ops, entries, entryAt }: Surroundings): string {
  const op = () => random.pick(random.chance(50) ? ops.slice(-2) : ops);
  const kind = random.pick([...Object.keys(BODY_SCHEMAS), "message.appended", "file.patched", "later.kind"]);
  const parents = kind === "branch.joined" ? [op(), op()].sort() : [op()];
  const some = <T>(make: () => T) => Array.from({ length: 1 + random.int(2) }, make);
  const branch = () => random.pick(["main", "main", "main", "side", "task/t"]);
  const change = (path: string) => ({
    path,
    before: entryAt(parents[0] ?? "", path),
    after: random.pick([null, ...entries]),
  });
  const fields: Record<string, () => unknown> = {
    message: () => random.pick(MESSAGES),
    added: () =>
      some(() => random.pick([{}, { message: op() }, { message: op(), position: random.pick(["end", op()]) }])),
    removed: () => some(() => ({ message: op() })),
    changes: () => some(() => change(random.pick(PATHS))),
    git: () => ({ branch: "b", commit: null, folder: "f" }),
    native: () => MESSAGES[3]?.native,
    reverts: () => some(op),
    only: () => random.pick(["files", "chat"]),
    outcome: () => "done",
    tree: () => undefined,
    ...Object.fromEntries(["source", "target", "parent"].map((name) => [name, branch])),
    ...Object.fromEntries(["merge", "time"].map((name) => [name, () => 1])),
    ...Object.fromEntries(["off", "continued"].map((name) => [name, () => true])),
  };
  const shape = Object.entries((BODY_SCHEMAS[kind as Kind] ?? BODY_SCHEMAS["context.dropped"]).shape);
  const given = shape.filter(([, schema]) => !schema.safeParse(undefined).success || random.chance(25));
  const body =
    kind === "message.appended"
      ? random.pick(MESSAGES)
      : Object.fromEntries(
          given.map(([name, schema]) => [name, (fields[name] ?? (schema.safeParse("t").success ? () => "t" : op))()]),
        );
  const whole = {
    v: 1,
    kind,
    parents,
    branch: branch(),
    author: random.pick(["eve", "ada"]),
    time: random.int(9),
    body,
  };
  if (random.chance(65)) return JSON.stringify(whole);
  return random.chance(85)
    ? JSON.stringify(mutateJson(random, whole))
    : mutateText(random, JSON.stringify(whole)).toWellFormed();
}

const TRANSCRIPTS = [
  ...SAMPLES.map(({ content }) => content),
  JSON.stringify(anthropicRequest),
  JSON.stringify(openAiMessages),
];

/** A transcript of any format, with its records, its text or its bytes damaged. */
export function someTranscript(random: Random): Buffer {
  const text = random.pick(TRANSCRIPTS);
  if (random.chance(10)) return mutateBytes(random, Buffer.from(text, random.pick(["utf8", "utf16le"] as const)));
  if (random.chance(15)) return Buffer.from(mutateText(random, text));
  if (!text.includes("}\n{"))
    return Buffer.from(JSON.stringify(mutateJson(random, JSON.parse(text)), null, random.int(3)));
  const rows = text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return Buffer.from(jsonl([mutateJson(random, rows)].flat()));
}

export const PATCH_WORDS = [
  ...["new file mode 120000", "deleted file mode 100644", "old mode 100644\nnew mode 120000", "new mode 160000"],
  ...["rename from a\nrename to d", "copy from a\ncopy to ../out", "GIT binary patch\nliteral 0\nHcmV?d00001\n"],
  ...[
    "@@ -1,0 +1,0 @@",
    "@@ -9999999999,1 +1 @@",
    "--- /dev/null",
    "+++ b/link/through",
    'diff --git "a/\\377" "b/\\000"',
    "+",
    "-",
  ],
];
