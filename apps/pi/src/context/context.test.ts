import type { SessionClient } from "@respool/client";
import { expect, test } from "vitest";
import { type PiMessage, userText } from "./line.ts";
import { mend } from "./mend.ts";
import { Signatures } from "./signatures.ts";
import { viewAt } from "./view.ts";

const reply = (timestamp: number, ...content: object[]) =>
  ({ role: "assistant", content, timestamp, stopReason: "stop" }) as PiMessage;
const call = (id: string) => ({ type: "toolCall", id, name: "bash", arguments: {} });
const result = (toolCallId: string) =>
  ({ role: "toolResult", toolCallId, toolName: "bash", content: [], isError: false, timestamp: 1 }) as PiMessage;
const [THOUGHT, WORDS] = [
  { type: "thinking", thinking: "Hm." },
  { type: "text", text: "Yes." },
];

test("a result goes next to its call, a repeated id is renamed, and a result without a call becomes text", () => {
  const [one, other] = [reply(1, call("a")), userText("[bob] Hello")];
  expect(mend([one, other, result("a"), reply(2, call("a")), result("a"), result("gone")])).toEqual([
    one,
    result("a"),
    other,
    reply(2, call("r2_a")),
    result("r2_a"),
    expect.objectContaining({ role: "user" }),
  ]);
});

test("a request never ends with the model's own words", () => {
  expect(mend([userText("Hi"), reply(1, WORDS)]).map(({ role }) => role)).toEqual(["user", "assistant", "user"]);
});

test("thinking is kept only after the conversation that it was written in", () => {
  const signatures = new Signatures();
  const [first, second, third] = [userText("1", 1), userText("2", 3), userText("3", 5)];
  const [early, late] = [reply(4, THOUGHT, WORDS), reply(6, THOUGHT, WORDS)];
  const own = [first, second, early, third, late];
  expect(signatures.withoutStale([second, early, third], own)).toEqual([second, reply(4, WORDS), third]);
  signatures.heard(late);
  expect(signatures.withoutStale(own.slice(1), own)).toEqual([second, reply(4, WORDS), third, late]);
  expect(signatures.withoutStale(own, own)).toEqual([first, second, early, third, reply(6, WORDS)]);
});

test("the conversation is fetched again only when someone else has changed it", async () => {
  const earlier = { head: "0", ops: [], foreign: new Map(), judged: new Set<string>() };
  const fetches = async (kind: string, own: string[]) => {
    const ops = [
      { id: "2", kind, parents: ["1"] },
      { id: "1", kind: "file.patched", parents: ["0"] },
    ];
    const session = { log: async () => ({ ops }), context: async () => ({ at: "2", messages: [] }) };
    const viewer = { session: session as unknown as SessionClient, author: "pi", head: "2", own: new Set(own) };
    return (await viewAt(viewer, earlier, {})).ops !== earlier.ops;
  };
  expect(await fetches("message.appended", ["2"])).toBe(false);
  expect(await fetches("message.appended", [])).toBe(true);
  expect(await fetches("session.rewound", ["2"])).toBe(true);
});
