import * as api from "@respool/client/api";
import { expect, test } from "vitest";
import { z } from "zod";
import { read, write } from "../support/files.ts";
import { httpApi } from "./api.ts";

const { home, ok, fails, start, say, chat } = httpApi();
const key = (value: string) => ({ "idempotency-key": value });

/** One request to each POST route of a session, in an order in which all succeed. */
const posts = (head: string): [string, object][] => [
  ["messages", { role: "user", content: "one" }],
  ["checkpoints", {}],
  ["patches", { diff: "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-1\n+2\n" }],
  ["materialize", { at: "HEAD", dir: home.folder() }],
  ["rewind", { to: head }],
  ["undo", {}],
  ["redo", {}],
  ["leases", { author: "agent" }],
];

test("every POST that is sent several times at once with one key acts once, also after kill -9", async () => {
  const { dir, at, head, state } = await start({ a: "1\n" });
  const requests = [
    ...posts(head).map(([route, body]) => [`POST ${at}/${route}`, body] as const),
    ["POST /v1/sessions", { dir }] as const,
  ];
  const replies = [];
  for (const [route, body] of requests) {
    const [first, ...repeats] = await Promise.all([1, 2, 3].map(() => ok(z.unknown(), route, body, key(route))));
    expect(repeats, route).toEqual([first, first]);
    replies.push(first);
  }
  expect((await ok(api.opsReply, `GET ${at}/ops?all`)).ops).toHaveLength(7);
  expect((await ok(api.statusReply, `GET ${at}/status`)).leases).toHaveLength(1);

  write(dir, { a: "edited since" });
  const before = await state();
  await home.kill();
  await home.connect();
  expect(await Promise.all(requests.map(([route, body]) => ok(z.unknown(), route, body, key(route))))).toEqual(replies);
  expect(await state()).toEqual(before);
  expect((await ok(api.sessionsReply, `GET /v1/sessions?cwd=${dir}`)).sessions).toHaveLength(2);
});

test("a key that was used for another request is refused, and a new key or none acts again", async () => {
  const { at } = await start();
  const post = (content: string, headers = {}) => [`POST ${at}/messages`, { role: "user", content }, headers] as const;
  await ok(api.messageReply, ...post("one", key("k")));
  expect(await fails(...post("two", key("k")))).toMatchObject({ status: 422, code: "KEY_REUSED" });
  for (const headers of [key("new"), {}, key(""), key("")]) await ok(api.messageReply, ...post("one", headers));
  expect(await chat(at)).toEqual(["one", "one", "one", "one", "one"]);
});

test("a failure is not kept, so the same key can try again", async () => {
  const { dir, at } = await start({ a: "1" });
  const request = [`POST ${at}/rewind`, { to: "HEAD~1" }, key("k")] as const;
  await say(at, "one");
  expect((await fails(...request)).code).toBe("UNKNOWN_REF");
  write(dir, { a: "2" });
  await say(at, "two");
  await ok(api.rewindReply, ...request);
  expect([read(dir, "a"), await chat(at)]).toEqual(["1", ["one"]]);
});
