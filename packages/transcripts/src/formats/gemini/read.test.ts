import { expect, test } from "vitest";
import { type Heard, LiveTranscript } from "../../read/live.ts";

const SAVED = { $set: { lastUpdated: "2026-01-01T00:00:00Z" } };
const REOPENED = { $set: { sessionId: "s" } };
const user = (id: string, ...texts: string[]) => ({ id, type: "user", content: texts.map((text) => ({ text })) });
const reply = (id: string, content: string, ...toolCalls: object[]) => ({ id, type: "gemini", content, toolCalls });
const response = (id: string, output: string) => [{ functionResponse: { id, response: { output } } }];
const call = (id: string, output?: string) => ({ id, name: "tool", args: {}, result: output && response(id, output) });
const results = (id: string, of: string) => ({ id, type: "user", content: response(of, "out") });
const names = (heard: Iterable<Heard>) => [...heard].map(({ name }) => name);

function chat(...first: object[]) {
  const live = new LiveTranscript("gemini");
  const write = (...rows: object[]) => [
    ...rows.flatMap((row) => [...live.write(`${JSON.stringify(row)}\n`)]),
    ...live.settle(),
  ];
  write({ sessionId: "s", projectHash: "p" }, ...first);
  return { live, write };
}

const TWO_TURNS = [
  user("u1", "One"),
  { id: "note", type: "info", content: "A notice" },
  reply("r1", "Reply one", call("a", "out")),
  user("u2", "Two"),
  reply("r2", "Reply two", call("b", "out")),
];

test("a reply is held until each of its calls has a result, whatever notices come between", () => {
  const { write } = chat();
  expect(names(write(user("u", "Ask"), SAVED, reply("r", "Hm"), SAVED))).toEqual(["u"]);
  expect(write(reply("r", "Hm", call("a"), call("b")), { id: "i", type: "info", content: "Hi" })).toEqual([]);
  expect(write(reply("r", "Hm", call("a", "out"), call("b")))).toEqual([]);
  expect(names(write(reply("r", "Hm", call("a", "out"), call("b", "out"))))).toEqual(["r", "r:1"]);
  expect(write(results("again", "a"))).toEqual([]);
});

test("the results of a reply that was cut short come once, under the name that a new reading gives them", () => {
  const { live, write } = chat(reply("r", "Hm", call("a")));
  expect(names(live.flush())).toEqual(["r"]);
  expect(names(write(reply("r", "Hm", call("a", "out")), results("again", "a")))).toEqual(["r:1"]);
});

test("what Gemini and hooks add is nobody's words", () => {
  const notice = "<hook_context>[Respool] News</hook_context>";
  const heard = chat().write(
    user("env", "<session_context>\nA folder\n</session_context>"),
    user("u", "Ask", notice),
    reply("r", "", call("a", `out\n\n${notice}`)),
  );
  expect(heard).toMatchObject([
    { message: { content: [{ text: "Ask" }] } },
    { name: "r" },
    { message: { content: [{ content: "out" }] } },
  ]);
});

test("reopening a chat takes nothing back, and a rewind after it lands on its message", () => {
  const { write } = chat(...TWO_TURNS);
  const $patch = { removeIds: ["note"], orderIds: ["u1", "r1", "r1_response", "u2", "r2"] };
  expect(write(REOPENED, results("r1_response", "a"), { $patch })).toEqual([]);
  expect(write({ $rewindTo: "u2" })).toMatchObject([{ kind: "back", to: "r1:1" }]);
});

test("a compression is one summary, and a rewind to a copy goes to its original", () => {
  const { write } = chat(...TWO_TURNS);
  expect(write(REOPENED, user("sum", "In short"))).toEqual([]);
  const heard = write(
    reply("ack", "Got it. Thanks for the additional context!"),
    user("u2'", "Two"),
    { id: "r2'", type: "gemini", content: [{ text: "Reply two" }, { functionCall: { id: "b", name: "tool" } }] },
    results("b'", "b"),
    { $patch: { removeIds: TWO_TURNS.map(({ id }) => id) } },
  );
  expect(heard).toMatchObject([{ kind: "summary", name: "sum", keeps: ["u2", "r2", "r2:1"] }]);
  expect(write({ $rewindTo: "u2'" })).toMatchObject([{ kind: "back", to: "r1:1" }]);
});
