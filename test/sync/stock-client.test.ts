import { hashOf } from "@respool/model";
import { expect, test } from "vitest";
import { chat, say } from "../support/chat.ts";
import { guest, host, machine, opIds, pair, soon } from "./machines.ts";
import { messageText, stockClient } from "./stock-client.ts";

const homes = [machine(), machine()] as const;

test("a stock client reads the log, follows it live, and appends as the contract shows", async () => {
  const [a, b] = await pair(homes, { f: "x" });
  const first = await say(a.session, "before");
  const stock = await stockClient(a.invite);
  await soon(() => stock.texts().map(hashOf)).toEqual([a.head, first]);
  expect(stock.root.doc()).toMatchObject({ format: 1, segments: [] });

  await soon(() => chat(b.session)).toEqual(["before"]);
  const live = await say(b.session, "live");
  await soon(() => stock.texts().map(hashOf)).toContain(live);
  const op = stock.push(
    `{"v":1,"kind":"message.appended","parents":["${live}"],"branch":"main","author":"ada","time":1798190000000,"body":{"role":"user","content":[{"type":"text","text":"hello"}]}}`,
  );
  await soon(() => chat(b.session)).toEqual(["before", "live", "hello"]);
  expect((await b.session.context()).messages.at(-1)).toMatchObject({ op, author: "ada" });
  const { peers, reports } = await a.session.status();
  expect(peers).toMatchObject([{ state: "connected" }, { id: null, state: "connected" }]);
  expect(reports).toEqual([]);
});

test("a long log continues in segments, which a stock client and a new peer both read", async () => {
  const a = await host(homes[0]);
  const writer = await stockClient(a.invite);
  const texts = [messageText(a.head, "0")];
  while (texts.length < 1000) texts.push(messageText(hashOf(texts.at(-1) ?? ""), `${texts.length}`));
  const last = writer.push(...texts);
  await soon(async () => (await a.session.status()).head).toBe(last);
  await say(a.session, "in a segment");
  await soon(() => writer.root.doc().segments).toHaveLength(1);

  const reader = await stockClient(a.invite);
  const segment = await reader.find(reader.root.doc().segments[0] ?? "");
  const b = await guest(homes[1], a.invite);
  await say(b.session, "from the peer");
  await soon(() => segment.doc().ops).toHaveLength(2);
  const read = [...reader.texts(), ...segment.doc().ops.map(String)];
  expect(read.map(hashOf).sort()).toEqual(await opIds(b.session));
});

test("a stock client fetches a large body with the invite's token", async () => {
  const a = await host(homes[0]);
  const invite = await a.session.share({ readOnly: true });
  const stock = await stockClient(invite);
  const text = "long ".repeat(100_000);
  await say(a.session, text);
  await soon(() => stock.texts()).toHaveLength(2);
  const { body } = JSON.parse(stock.texts()[1] ?? "");
  const headers = { authorization: `Bearer ${new URL(invite.sync).searchParams.get("token")}` };
  const reply = await fetch(`${a.client.url}/v1/sessions/${a.id}/objects/${body.object}`, { headers });
  expect(await reply.json()).toEqual({ role: "user", content: [{ type: "text", text }] });
});

test("an op that comes before its parent waits for it", async () => {
  const a = await host(homes[0]);
  const stock = await stockClient(a.invite);
  const parent = messageText(a.head, "parent");
  stock.push(messageText(hashOf(parent), "child"));
  await soon(async () => (await a.session.status()).warnings.join()).toContain("1 op waits");
  expect(await chat(a.session)).toEqual([]);
  stock.push(parent, parent);
  await soon(() => chat(a.session)).toEqual(["parent", "child"]);
});
