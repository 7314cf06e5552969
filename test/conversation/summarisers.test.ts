import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { chat, failure } from "../support/chat.ts";
import { write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { conversation } from "./world.ts";

const home = new TestHome(undefined, afterAll);
const script = (source: string) => ({ command: [process.execPath, "-e", source] });

async function withSummariser(summariser: object) {
  const { session, say } = await conversation(home);
  for (const text of ["the first", "the second", "the last"]) await say(text);
  write(home.home, { "config.json": JSON.stringify({ summariser }) });
  return { session, compact: () => session.compact({ range: "..HEAD~1" }) };
}

/** A model's endpoint that gives one reply, and keeps what it was asked. */
async function endpoint(status: number, reply: object) {
  const requests: { headers: IncomingHttpHeaders; body: unknown }[] = [];
  const server = createServer(async (request, response) => {
    requests.push({ headers: request.headers, body: await json(request) });
    response.writeHead(status, { connection: "close" }).end(JSON.stringify(reply));
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return { requests, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/` };
}

test("a command gets just the range on its input, and what it prints is the summary", async () => {
  const { session, compact } = await withSummariser(
    script(`console.log(fs.readFileSync(0, "utf8").match(/the (first|second|last)/g).join())`),
  );
  await compact();
  expect(await chat(session)).toEqual(["the first,the second", "the last"]);
});

test.each([
  ["anthropic", { content: [{ type: "text", text: "S" }], stop_reason: "end_turn" }, { "x-api-key": "dummy" }],
  ["openai", { choices: [{ message: { content: "S" }, finish_reason: "stop" }] }, { authorization: "Bearer dummy" }],
])("an endpoint that speaks %s's API gives the summary", async (api, reply, headers) => {
  const { url, requests } = await endpoint(200, reply);
  const { session, compact } = await withSummariser({ api, url, model: "m", key: "dummy" });
  await compact();
  expect(await chat(session)).toEqual(["S", "the last"]);
  const messages = [{ role: "user", content: expect.stringContaining("the second") }];
  expect(requests).toMatchObject([{ headers, body: { model: "m", messages } }]);
});

const answering = async (status: number, reply: object) => ({
  api: "anthropic",
  model: "m",
  url: (await endpoint(status, reply)).url,
});

test.each([
  ["exit code 3 (no credit)", () => script(`console.error("no credit"); process.exit(3)`)],
  ["it gave no text", () => script("")],
  ["ENOENT", () => ({ command: ["/no/such/program"] })],
  ["took over 0.2 seconds", () => ({ ...script("setInterval(() => {}, 1000)"), timeout: 0.2 })],
  ["answered 529", () => answering(529, { error: "overloaded" })],
  ["cut short", () => answering(200, { content: [{ text: "half" }], stop_reason: "max_tokens" })],
  ["is not that of", () => answering(200, { other: true })],
])("a summariser that fails (%s) changes nothing", async (reason, summariser) => {
  const { session, compact } = await withSummariser(await summariser());
  const before = await session.log({ all: true });
  expect(await failure(compact())).toMatchObject({
    code: "SUMMARISER_FAILED",
    message: expect.stringContaining(reason),
  });
  expect(await session.log({ all: true })).toEqual(before);
});
