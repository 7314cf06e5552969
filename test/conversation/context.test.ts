import { expect, test } from "vitest";
import { call, image, result, text } from "../support/blocks.ts";
import { chat, say } from "../support/chat.ts";
import { MODEL_FORMATS } from "../support/validator/index.ts";
import { sharedHome } from "./talk.ts";

const { talk } = sharedHome();

async function thoughts({ session }, query = {}) {
  const { messages } = await session.context({ format: "anthropic", ...query });
  return messages.flatMap(({ content }) => content.flatMap(({ thinking }) => thinking ?? []));
}

test("U+2028 and half an emoji are one message, kept as they came, and well formed for a model", async () => {
  const t = await talk();
  const odd = "one\u2028two\u2029 \ud83d";
  const events = await t.session.events();
  const op = await say(t.session, odd);
  expect((await events.next()).value.id).toBe(op);
  await events.return(undefined);
  expect(await chat(t.session)).toEqual([odd]);
  await t.use(odd, odd, { [odd]: [odd] }, odd, true);
  await t.expectValid();
  expect((await t.session.context({ format: "markdown" })).text).toContain(odd.toWellFormed());
  const { plan } = await t.session.plan({ from: "HEAD~3" });
  expect((await t.session.rebase({ plan })).warnings).toEqual(["The plan changes nothing."]);
  await t.session.compact({ range: ".." });
  await t.expectValid();
});

test("every format carries all that was said, whole or cut to its last messages", async () => {
  const t = await talk();
  await t.add("system", text("RULES"));
  await t.add("user", text("ASK"), image());
  await t.add("assistant", text(""), text("REPLY"), call("a.1", "TOOL", { key: "INPUT" }), call("a:1"));
  await t.add("tool", result("a:1", "SECOND"));
  await t.add("tool", { ...result("a.1"), content: [text("FIRST"), image()] });
  for (const format of ["neutral", "markdown", ...MODEL_FORMATS]) {
    expect(JSON.stringify(await t.session.context({ format })), format).toMatch(
      /ASK.*REPLY.*TOOL.*INPUT.*SECOND.*FIRST/,
    );
    expect(JSON.stringify(await t.session.context({ format })), format).toContain("RULES");
    const cut = JSON.stringify(await t.session.context({ format, last: 2 }));
    expect([cut.includes("SECOND"), cut.includes("REPLY")], format).toEqual([true, false]);
  }
  for (const last of [undefined, 1, 2, 3, 4]) await t.expectValid({ last });
  const { messages } = await t.session.context({ format: "openai" });
  expect(messages[3]).toEqual({ role: "tool", tool_call_id: messages[2].tool_calls[1].id, content: "SECOND" });
});

test("an agent sees another's messages as attributed user text, after its own open calls", async () => {
  const t = await talk();
  const add = (author, role, block) => t.session.append({ author, role, content: [block] });
  await add("ann", "assistant", call("1", "read"));
  await add("bob", "assistant", call("1", "grep"));
  await add("bob", "tool", result("1", "for bob"));
  await add("ann", "tool", result("1", "for ann"));
  expect((await t.session.context({ format: "openai", as: "ann" })).messages).toMatchObject([
    { role: "assistant", tool_calls: [{ function: { name: "read" } }] },
    { role: "tool", content: "for ann" },
    { role: "user", content: expect.stringMatching(/^\[bob\] Called grep/) },
    { role: "user", content: "[bob] Tool result: for bob" },
  ]);
  for (const as of [undefined, "ann", "bob", "eve"]) await t.expectValid({ as });
});

test("another agent's replies are still not one's own once they are squashed", async () => {
  const t = await talk();
  const reply = async (content) => (await t.session.append({ author: "bob", role: "assistant", content })).op;
  await t.session.rebase({ plan: `pick ${await reply("x")}\nsquash ${await reply("y")}` });
  expect((await t.session.context({ format: "openai", as: "ann" })).messages).toEqual([
    { role: "user", content: "[bob] x\n\ny" },
  ]);
});

test("signed thinking is kept up to the first change, and again once that is undone", async () => {
  const t = await talk("a");
  await t.think("one");
  const [b] = await t.steps("b");
  await t.think("two");
  await t.steps("c");
  expect(await thoughts(t)).toEqual(["one", "two"]);
  expect(await thoughts(t, { last: 3 })).toEqual([]);
  await t.session.compact({ range: "HEAD", summary: "S" });
  expect(await thoughts(t)).toEqual(["one", "two"]);
  await t.session.drop({ range: b });
  expect(await thoughts(t)).toEqual(["one"]);
  await t.session.undo();
  expect(await thoughts(t)).toEqual(["one", "two"]);
  await t.expectValid();
});

test("thinking that was signed while a message was dropped goes when it comes back", async () => {
  const t = await talk("a b c");
  await t.session.drop({ range: "HEAD~1" });
  await t.think("without b");
  await t.session.undo();
  await t.expectValid();
});
