/** Small transcripts, as each agent writes them. */
export const TIME = "2026-03-01T10:00:00.000Z";

export const jsonl = (rows: unknown[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
export const text = (words: string) => ({ type: "text", text: words });

export const piHeader = { type: "session", version: 3, id: "s1", timestamp: TIME, cwd: "/shop" };
export const pi = (id: string, parentId: string | null, role: string, content: unknown = [text(id)]) => ({
  type: "message",
  id,
  parentId,
  timestamp: TIME,
  message: { role, content },
});

export const claude = (uuid: string, parentUuid: string | null, type: string, content: unknown = uuid, id = uuid) => ({
  parentUuid,
  sessionId: "s2",
  type,
  message: { ...(type === "assistant" && { id }), role: type, content },
  uuid,
  timestamp: TIME,
});
const use = (id: string) => ({ type: "tool_use", id, name: "Read", input: { path: id } });
const result = (id: string) => ({ type: "tool_result", tool_use_id: id, content: `read ${id}` });

/** Each result's parent is its own call, and the last reply follows only one of them. */
export const parallelCalls = [
  { type: "file-history-snapshot", messageId: "ask" },
  claude("ask", null, "user"),
  claude("think", "ask", "assistant", [{ type: "thinking", thinking: "both", signature: "sig" }], "m1"),
  claude("call-a", "think", "assistant", [use("a")], "m1"),
  claude("result-a", "call-a", "user", [result("a")]),
  claude("call-b", "call-a", "assistant", [use("b")], "m1"),
  { type: "progress", uuid: "hook", parentUuid: "call-b" },
  claude("result-b", "call-b", "user", [result("b")]),
  { type: "attachment", uuid: "note", parentUuid: "result-a" },
  claude("done", "note", "assistant"),
  { type: "last-prompt", message: "ask" },
];

const item = (payload: object) => ({ timestamp: TIME, type: "response_item", payload });
export const codexSays = (role: string, words: string) =>
  item({ type: "message", role, content: [{ type: "input_text", text: words }] });
export const codex = [
  { timestamp: TIME, type: "session_meta", payload: { id: "s3" } },
  codexSays("user", "ask"),
  item({ type: "reasoning", summary: [], encrypted_content: "sealed" }),
  { timestamp: TIME, type: "event_msg", payload: { type: "token_count" } },
  item({ type: "function_call", call_id: "a", name: "Read", arguments: '{"path":"a"}' }),
  item({ type: "function_call_output", call_id: "a", output: "read a" }),
  codexSays("assistant", "done"),
];

export const geminiHeader = { sessionId: "s4", projectHash: "p" };
export const gemini = (id: string, type: string, more = {}) => ({ id, timestamp: TIME, type, content: id, ...more });
const geminiCall = { id: "a", name: "Read", args: { path: "a" } };
export const geminiResult = (output: string) => [{ functionResponse: { id: "a", response: { output } } }];
const geminiReply = gemini("call", "gemini", {
  content: "",
  toolCalls: [{ ...geminiCall, result: geminiResult("read a") }],
});
export const geminiLog = [
  geminiHeader,
  gemini("ask", "user"),
  gemini("call", "gemini", { content: "", toolCalls: [geminiCall] }),
  { $set: { lastUpdated: TIME } },
  geminiReply,
  gemini("done", "gemini"),
];
const geminiDocument = {
  ...geminiHeader,
  messages: [gemini("ask", "user"), geminiReply, gemini("done", "gemini")],
  kind: "main",
};

export const openCode = (id: string, role: string, parts: object[] = [text(id)], more = {}) => ({
  info: { id, role, time: { created: Date.parse(TIME) }, ...more },
  parts,
});
const tool = {
  type: "tool",
  callID: "a",
  tool: "Read",
  state: { status: "completed", input: { path: "a" }, output: "read a" },
};
const openCodeExport = {
  info: { id: "ses_5", title: "Shop" },
  messages: [
    openCode("ask", "user"),
    openCode("call", "assistant", [{ type: "step-start" }, tool]),
    openCode("done", "assistant"),
  ],
};

const ONE_CALL = ["user: ask", "assistant: Read(a)", "tool: read a", "assistant: done"];

/** A transcript of each kind, with its format and its conversation. */
export const SAMPLES = [
  {
    format: "pi",
    content: jsonl([
      piHeader,
      pi("ask", null, "user"),
      pi("call", "ask", "assistant", [{ type: "toolCall", id: "a", name: "Read", arguments: { path: "a" } }]),
      { ...pi("result", "call", ""), message: { role: "toolResult", toolCallId: "a", content: [text("read a")] } },
      pi("done", "result", "assistant"),
      { type: "label", id: "label", parentId: "done", targetId: "ask" },
    ]),
    said: ONE_CALL,
  },
  {
    format: "claude-code",
    content: jsonl(parallelCalls),
    said: ["user: ask", "assistant: Read(a) Read(b)", "tool: read a", "tool: read b", "assistant: done"],
  },
  { format: "codex", content: jsonl(codex), said: ONE_CALL },
  { format: "gemini", content: jsonl(geminiLog), said: ONE_CALL },
  { format: "gemini", content: JSON.stringify(geminiDocument, null, 2), said: ONE_CALL },
  { format: "opencode", content: `${JSON.stringify(openCodeExport, null, 2)}\n`, said: ONE_CALL },
] as const;

export const anthropicRequest = {
  messages: [
    { role: "user", content: "ask" },
    { role: "assistant", content: [use("a")] },
    { role: "user", content: [result("a")] },
  ],
  system: "Be brief.",
};
export const openAiMessages = [
  { role: "system", content: "Be brief." },
  { role: "user", content: "ask" },
  {
    role: "assistant",
    content: null,
    tool_calls: [{ id: "a", function: { name: "Read", arguments: '{"path":"a"}' } }],
  },
  { role: "tool", tool_call_id: "a", content: "read a" },
];
