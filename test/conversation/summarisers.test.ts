import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "vitest";
import { call, result } from "../support/blocks.ts";
import { chat, failure } from "../support/chat.ts";
import { write } from "../support/files.ts";
import { refusal } from "../support/refusal.ts";
import { sharedHome } from "./talk.ts";

const { home, talk } = sharedHome();
const server = createServer();

beforeAll(async () => {
  await Promise.all([
    once(server.listen(0, "127.0.0.1"), "listening"),
    home.connect({ env: { TEST_KEY: "from-env" } }),
  ]);
});
afterAll(() => {
  server.close().closeAllConnections();
});

const configure = (summariser: object) => write(home.home, { "config.json": JSON.stringify({ summariser }) });
const script = (source: string) => ({ command: [process.execPath, "-e", source] });
const endpoint = (api: string, more = {}) => ({
  api,
  url: `http://127.0.0.1:${server.address().port}/v1`,
  model: "m1",
  ...more,
});

const REPLIES = {
  anthropic: (text, stop_reason = "end_turn") => ({
    content: [
      { type: "thinking", thinking: "hm" },
      { type: "text", text },
    ],
    stop_reason,
  }),
  openai: (content, finish_reason = "stop") => ({ choices: [{ message: { content }, finish_reason }] }),
};

/** The next request to the endpoint, which waits for `answer`. */
async function asked() {
  const [request, response] = await once(server, "request");
  const answer = (body: object, status = 200) => response.writeHead(status).end(JSON.stringify(body));
  return { headers: request.headers, body: JSON.parse(await readText(request)), answer, response };
}

test("a command gets just the range on its input, and what it prints is the summary", async () => {
  configure({ ...script("process.stdin.pipe(process.stdout)"), timeout: 16.1 });
  const t = await talk("first second third");
  await t.session.compact({ range: "HEAD~1" });
  const [, summary] = await chat(t.session);
  expect(summary).toMatch(/## user \(ada\)\n\nsecond\n\nFiles that changed meanwhile: second$/);
  expect(summary).not.toMatch(/first|third/);
});

test.each([
  ["anthropic", { key: "k" }, { "x-api-key": "k", "anthropic-version": "2023-06-01" }],
  ["openai", { keyEnv: "TEST_KEY" }, { authorization: "Bearer from-env" }],
])("an %s endpoint gives the summary", async (api, key, headers) => {
  configure(endpoint(api, key));
  const t = await talk("a b");
  const done = t.session.compact({ range: "HEAD~1" });
  const request = await asked();
  expect(request).toMatchObject({ headers, body: { model: "m1", messages: [{ role: "user" }] } });
  request.answer(REPLIES[api](" S\n"));
  await done;
  await t.holds("S b", "a b");
});

test.each([
  ["fails", script("console.log('half'); console.error('no credit'); process.exit(3)"), "exit code 3 (no credit)"],
  ["prints nothing", script(""), "no text"],
  ["never stops printing", script("setInterval(() => process.stdout.write('x'.repeat(1e5)))"), "megabyte"],
  ["hangs", { ...script("setInterval(() => {}, 1000)"), timeout: 0.1 }, "took over"],
  ["does not exist", { command: ["./no-such-summariser"] }, "ENOENT"],
])("a command that %s changes nothing", async (_, summariser, reason) => {
  configure(summariser);
  const t = await talk("a b");
  expect((await refusal(t, "SUMMARISER_FAILED", () => t.session.compact({ range: ".." }))).message).toContain(reason);
});

test.each([
  ["anthropic", "answers with an error", ({ answer }) => answer({ error: "overloaded" }, 529), "529"],
  ["anthropic", "runs out of tokens", ({ answer }) => answer(REPLIES.anthropic("half", "max_tokens")), "cut short"],
  ["anthropic", "stops at a refusal", ({ answer }) => answer(REPLIES.anthropic("half", "refusal")), "cut short"],
  ["anthropic", "speaks another API", ({ answer }) => answer(REPLIES.openai("S")), "not that of"],
  ["openai", "runs out of tokens", ({ answer }) => answer(REPLIES.openai("half", "length")), "cut short"],
  ["openai", "filters its reply", ({ answer }) => answer(REPLIES.openai("half", "content_filter")), "cut short"],
  ["openai", "says nothing", ({ answer }) => answer(REPLIES.openai(null)), "no text"],
  ["openai", "hangs up halfway", ({ response }) => response.write("{", () => response.destroy()), "failed"],
  ["openai", "never finishes", ({ response }) => response.write("{"), "took over", 0.5],
])("an %s endpoint that %s changes nothing", async (api, _, respond, reason, timeout) => {
  configure(endpoint(api, { timeout }));
  const t = await talk("a b");
  void asked().then(respond);
  expect((await refusal(t, "SUMMARISER_FAILED", () => t.session.compact({ range: ".." }))).message).toContain(reason);
});

test("a dry run and a given summary ask no summariser", async () => {
  configure(script("process.exit(1)"));
  const t = await talk("a b");
  await t.session.compact({ range: "..", dryRun: true });
  await t.session.compact({ range: "..", summary: "S" });
  await t.holds("S", "a b");
});

const REWRITES = {
  compact: (t, more) => t.session.compact({ range: "..", ...more }),
  squash: async (t, more) => t.session.rebase({ plan: `pick ${t.ops[0]}\nsquash ${t.last}`, ...more }),
};

/** Starts a rewrite of `a` and an open call, and does `meanwhile` while its summary is being made. */
async function during(rewrite: string, meanwhile, withHead = false) {
  configure(endpoint("openai"));
  const t = await talk("a");
  t.last = await t.add("assistant", call("1"));
  const done = REWRITES[rewrite](t, withHead ? { ifHead: t.last } : {});
  const { answer } = await asked();
  await meanwhile(t);
  answer(REPLIES.openai("S"));
  return { t, done };
}

test.each(["compact", "squash"])("a message that arrives during a %s is kept", async (rewrite) => {
  const { t, done } = await during(rewrite, (t) => t.steps("late"));
  await done;
  await t.holds("S late", "a late");
});

test.each(
  ["compact", "squash"].flatMap((rewrite) => [
    [rewrite, "its range is rewound", (t) => t.session.rewind({ to: t.ops[0] }), false],
    [rewrite, "its open call is answered", (t) => t.add("tool", result("1")), false],
    [rewrite, "the checkout switches", (t) => t.fork("side"), false],
    [rewrite, "the head that it named moves", (t) => t.steps("late"), true],
  ]),
)("a %s is refused if %s meanwhile", async (rewrite, _, meanwhile, withHead) => {
  const { t, done } = await during(rewrite, meanwhile, withHead);
  expect((await failure(done)).code).toBe("HEAD_MOVED");
  expect(await chat(t.session)).not.toContain("S");
});
