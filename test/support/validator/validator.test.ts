import { describe, expect, it } from "vitest";
import { faultsOf, MODEL_FORMATS, signatureAfter } from "./index.ts";

const text = (text) => ({ type: "text", text });

/** How each format writes a user's text, a reply that calls tools, and results. */
const WRITERS = {
  anthropic: {
    user: (words) => [{ role: "user", content: [text(words)] }],
    calls: (...ids) => [
      { role: "assistant", content: ids.map((id) => ({ type: "tool_use", id, name: "t", input: {} })) },
    ],
    results: (...ids) => [
      { role: "user", content: ids.map((id) => ({ type: "tool_result", tool_use_id: id, content: "r" })) },
    ],
  },
  openai: {
    user: (content) => [{ role: "user", content }],
    calls: (...ids) => [
      {
        role: "assistant",
        tool_calls: ids.map((id) => ({ id, type: "function", function: { name: "t", arguments: "{}" } })),
      },
    ],
    results: (...ids) => ids.map((id) => ({ role: "tool", tool_call_id: id, content: "r" })),
  },
  responses: {
    user: (text) => [{ type: "message", role: "user", content: [{ type: "input_text", text }] }],
    calls: (...ids) => ids.map((id) => ({ type: "function_call", call_id: id, name: "t", arguments: "{}" })),
    results: (...ids) => ids.map((id) => ({ type: "function_call_output", call_id: id, output: "r" })),
  },
  "ai-sdk": {
    user: (words) => [{ role: "user", content: [text(words)] }],
    calls: (...ids) => [
      {
        role: "assistant",
        content: ids.map((id) => ({ type: "tool-call", toolCallId: id, toolName: "t", input: {} })),
      },
    ],
    results: (...ids) => [
      {
        role: "tool",
        content: ids.map((id) => ({
          type: "tool-result",
          toolCallId: id,
          toolName: "t",
          output: { type: "text", value: "r" },
        })),
      },
    ],
  },
};

const faults = (format, ...parts) => faultsOf(format, { messages: parts.flat() }).join("\n");

describe.each(MODEL_FORMATS)("the %s validator", (format) => {
  const { user, calls, results } = WRITERS[format];

  it("accepts parallel calls, answered in any order", () => {
    expect(faults(format, user("hi 🙂"), calls("a", "b"), results("b", "a"), user("next"))).toBe("");
  });

  it.each([
    ["a call left open", [calls("a", "b"), results("a")], "call b is not answered"],
    ["a message between a call and its result", [calls("a"), user("x"), results("a")], "call a is not answered"],
    ["an orphan result", [results("a")], "answers no open call"],
    ["two results for a call", [calls("a"), results("a", "a")], "answers no open call"],
    ["a repeated id", [calls("a"), results("a"), calls("a"), results("a")], "is repeated"],
    ["an empty id", [calls(""), results("")], "bad shape"],
    ["empty text", [user(" \n")], "bad shape"],
    ["half an emoji", [user("\ud83d")], "lone surrogate"],
    ["another provider's thinking", [{ role: "user", content: [{ type: "thinking", thinking: "x" }] }], "bad shape"],
  ])("rejects %s", (_, parts, fault) => {
    expect(faults(format, user("hi"), ...parts)).toContain(fault);
  });
});

describe("the rules of one format", () => {
  const { user, calls, results } = WRITERS.anthropic;
  const thought = (thinking, signature) => ({
    role: "assistant",
    content: [{ type: "thinking", thinking, signature }, text("so")],
  });
  const signature = signatureAfter({ messages: user("hi") }, "hm");
  const late = { role: "user", content: [text("x"), { type: "tool_result", tool_use_id: "a" }] };
  const withArguments = (value) => ({
    role: "assistant",
    tool_calls: [{ id: "a", type: "function", function: { name: "t", arguments: value } }],
  });
  const misnamed = JSON.parse(JSON.stringify(WRITERS["ai-sdk"].results("a")).replace('"t"', '"u"'));

  it("accepts thinking after what it was signed after, whatever follows", () => {
    expect(faults("anthropic", user("hi"), thought("hm", signature), user("a summary"))).toBe("");
  });

  it("rejects thinking once the system prompt has changed", () => {
    expect(faultsOf("anthropic", { system: "new", messages: [...user("hi"), thought("hm", signature)] })).toHaveLength(
      1,
    );
  });

  it.each([
    ["anthropic", "thinking after an edit", [user("hello"), thought("hm", signature)], "stale signature"],
    ["anthropic", "edited thinking", [user("hi"), thought("hmm", signature)], "stale signature"],
    ["anthropic", "unsigned thinking", [user("hi"), thought("hm", undefined)], "unsigned thinking"],
    ["anthropic", "an id with a dot", [calls("a.b"), results("a.b")], "bad id"],
    ["anthropic", "a long id", [calls("a".repeat(65)), results("a".repeat(65))], "bad id"],
    ["anthropic", "text before a result", [calls("a"), late], "not answered"],
    ["anthropic", "results in two messages", [calls("a", "b"), results("a"), results("b")], "not answered"],
    ["anthropic", "an empty message", [{ role: "user", content: [] }], "bad shape"],
    ["openai", "arguments as an object", [withArguments({})], "bad shape"],
    ["openai", "arguments that are not JSON", [withArguments("{")], "not a JSON object"],
    ["openai", "an empty reply", [{ role: "assistant", content: null }], "empty reply"],
    ["responses", "reasoning with nothing after it", [{ type: "reasoning" }, WRITERS.responses.user("x")], "parted"],
    ["ai-sdk", "a result under another name", [WRITERS["ai-sdk"].calls("a"), misnamed], "another tool"],
  ])("%s rejects %s", (format, _, parts, fault) => {
    expect(faults(format, ...parts)).toContain(fault);
  });
});
