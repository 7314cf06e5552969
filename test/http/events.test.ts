import * as api from "@respool/client/api";
import { expect, onTestFinished, test } from "vitest";
import { write } from "../support/files.ts";
import { httpApi } from "./api.ts";

const { home, send, ok, start, say } = httpApi();

/** Subscribes. `take` gives the ids of the next `count` events, or of fewer if the stream ends. */
async function subscribe(at: string, lastEventId?: string) {
  const reply = await send(`GET ${at}/events`, undefined, lastEventId ? { "last-event-id": lastEventId } : {});
  expect(reply.headers.get("content-type")).toBe("text/event-stream");
  const reader = reply.body?.pipeThrough(new TextDecoderStream()).getReader();
  onTestFinished(() => reader?.cancel().catch(() => {}));
  const ids: string[] = [];
  let rest = "";
  return async (count: number) => {
    while (ids.length < count) {
      const chunk = await reader?.read();
      if (!chunk || chunk.done) break;
      const events = (rest + chunk.value).split("\n\n");
      rest = events.pop() ?? "";
      for (const event of events.filter((text) => !text.startsWith(":"))) {
        const [, id = "", data = ""] = /^id: (.*)\ndata: ([^\n]*)$/.exec(event) ?? [];
        expect(api.opSummary.parse(JSON.parse(data)).id).toBe(id);
        ids.push(id);
      }
    }
    return ids.splice(0, count);
  };
}

/** Every op after the session's first, oldest first. */
async function opsOf(at: string) {
  return (await ok(api.opsReply, `GET ${at}/ops?all&limit=1000`)).ops
    .map(({ id }) => id)
    .reverse()
    .slice(1);
}

test("each subscriber gets the session's new ops in order, and no other session's", async () => {
  const [{ dir, at }, other] = [await start(), await start()];
  const to = await say(at, "before subscribing");
  const takers = [await subscribe(at), await subscribe(at)];
  await say(other.at, "elsewhere");
  write(dir, { a: "1" });
  await say(at, "lines\n\ndata: forged\u2028");
  await ok(api.rewindReply, `POST ${at}/rewind`, { to });
  for (const take of takers) expect(await take(3)).toEqual((await opsOf(at)).slice(1));
});

test("Last-Event-ID resumes with no gap or repeat, while ops keep coming", async () => {
  const { at, head } = await start();
  for (let count = 0; count < 110; count++) await say(at, "earlier");
  const writing = Promise.all(Array.from({ length: 40 }, () => say(at, "meanwhile")));
  const first = await (await subscribe(at, head))(105);
  const second = await (await subscribe(at, first.at(-1)))(45);
  await writing;
  expect([...first, ...second]).toEqual(await opsOf(at));
});

test("a stream goes on through a rebuild, ends when the daemon stops, and resumes with the next daemon", async () => {
  const { at } = await start();
  const take = await subscribe(at);
  const first = await say(at, "one");
  expect((await ok(api.verifyReply, "POST /v1/verify", { rebuild: true })).ok).toBe(true);
  const second = await say(at, "two");
  await home.stop();
  expect(await take(3)).toEqual([first, second]);

  await home.connect();
  const third = await say(at, "three");
  expect(await (await subscribe(at, first))(2)).toEqual([second, third]);
});
