import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { read, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { peakMemory } from "../support/memory.ts";
import { expectAgreement, meet, pair, pause } from "../sync/machines.ts";

const MB = 1_000_000;
const HEAP = { node: ["--max-old-space-size=160"] };

/** Most lines are the same for every package, as in a real lockfile. */
const packages = Array.from({ length: 46_000 }, (_, index) => {
  const integrity = createHash("sha512").update(`${index}`).digest("base64");
  return `"package-${index}": {\n  "version": "1.0.0",\n  "integrity": "${integrity}",\n  "dev": true\n},\n`;
});

/** The lockfile, with every 100th package upgraded from each of these offsets on. */
function lockfile(...offsets: number[]) {
  return packages
    .map((text, index) => (offsets.includes(index % 100) ? text.replace("1.0.0", "2.0.0") : text))
    .join("");
}

test("a 7 MB lockfile and a 7 MB tool result pass through sync, merge and restart in bounded memory", async () => {
  const homes = [new TestHome(), new TestHome()] as const;
  const restart = () => Promise.all(homes.map((home) => home.stop().then(() => home.connect(HEAP))));
  await restart();
  const output = `output\n${lockfile(99)}`;
  expect(lockfile().length).toBeGreaterThan(7 * MB);
  const [a, b] = await pair(homes, { "lock.json": lockfile() });
  const expectBounded = async () => {
    for (const { client } of [a, b]) expect(await peakMemory(client)).toBeLessThan(450 * MB);
  };

  await a.session.branch({ name: "side" });
  await pause(a, b);
  write(a.dir, { "lock.json": lockfile(10) });
  write(b.dir, { "lock.json": lockfile(40) });
  await b.session.append({ role: "tool", content: [{ type: "tool-result", id: "1", content: output }] });
  await meet(a, b);
  await a.client.session(a.id, { branch: "side" }).patch({ files: { "lock.json": { text: lockfile(70) } } });
  expect((await a.session.merge({ from: "side" })).conflicts).toEqual([]);
  await meet(a, b);
  await expectBounded();

  await restart();
  await expectAgreement(a, b);
  expect(read(b.dir, "lock.json") === lockfile(10, 40, 70)).toBe(true);
  const [block] = (await a.session.context()).messages[0]?.content ?? [];
  expect(block?.type === "tool-result" && block.content === output).toBe(true);
  await expectBounded();
});
