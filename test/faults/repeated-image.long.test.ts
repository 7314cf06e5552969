import { randomBytes } from "node:crypto";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import type { Client } from "@respool/client";
import { expect, test } from "vitest";
import { TestHome } from "../support/home.ts";
import { peakMemory, SMALL_HEAP } from "../support/memory.ts";
import { claude, jsonl } from "../transcripts/rows.ts";

const MB = 1_000_000;
const data = randomBytes(750_000).toString("base64");

/** Has `take` make a session of a transcript that repeats the image, in a daemon whose heap could not hold it. */
async function expectStreamed(
  times: number,
  take: (client: Client, file: string, dir: string) => Promise<{ session: string }>,
) {
  const home = new TestHome();
  const file = join(home.root, "images.jsonl");
  const image = [{ type: "image", source: { type: "base64", media_type: "image/png", data } }];
  const row = (n: number) => jsonl([claude(`${n}`, n ? `${n - 1}` : null, "user", image)]);
  for (let n = 0; n < times; n++) appendFileSync(file, row(n));

  const client = await home.connect({ node: SMALL_HEAP });
  const session = client.session((await take(client, file, home.folder())).session);
  expect((await session.status()).messages).toBe(times);
  const [last] = (await session.context({ last: 1 })).messages;
  expect(last?.content[0]?.type === "image" && last.content[0].data === data).toBe(true);
  expect(await peakMemory(client)).toBeLessThan(400 * MB);
  await home.stop();
  expect((await (await home.connect()).storage()).bytes).toBeLessThan(1.3 * MB + times * 6000);
}

test("a transcript that repeats one 1 MB image 600 times is streamed, and the image stored once", async () => {
  await expectStreamed(600, (client, file) => client.import({ file }));
}, 300_000);

test("so is the backlog of a running agent's transcript", async () => {
  // Each message holds the image twice, so these already outgrow the heap.
  await expectStreamed(Number(process.env.RESPOOL_IMAGE_REPEATS ?? 60), (client, transcript, cwd) =>
    client.record({ agent: "claude-code", id: "images", cwd, init: true, event: "start", transcript }),
  );
}, 300_000);
