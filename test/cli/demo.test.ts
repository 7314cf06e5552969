import { execSync } from "node:child_process";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { read } from "../support/files.ts";
import { CLI, TestHome } from "../support/home.ts";
import { follow } from "./running.ts";

test("the demo shows real damage and its rewind, and the commands that it suggests work", async () => {
  const home = new TestHome();
  const { code, stdout, stderr } = await home.run(["demo"], { env: { TMPDIR: home.folder(), RESPOOL_AUTHOR: "dev" } });
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });

  const [before, after] = stdout.split(/POST http:\S+\/v1\/sessions\/\w+\/rewind/);
  expect(before).toMatch(/12 messages[\s\S]*FAILED[\s\S]*prices\.csv +empty\n +prices\.csv\.bak +gone/);
  expect(after).toMatch(/6 messages\n[\s\S]*prices\.csv +4 lines[\s\S]*\$ node test\.mjs\n +ok/);
  const dir = `${/works in (\S+)\.\n/.exec(stdout)?.[1]}`;
  expect(read(dir, "prices.csv")).toContain("kettle");

  expect(stdout).toMatch(/\nhttp:\S+\/ui\/#\/s\/\w+\?code=\S+\n$/);

  const suggested = (name: string) => {
    const line = stdout.split("\n").find((text) => text.includes("cli.cjs") && text.endsWith(` ${name}`));
    const { PATH, HOME } = home.env;
    return execSync(`${line}`, { cwd: home.root, env: { PATH, HOME }, encoding: "utf8" });
  };
  expect(suggested("log --all")).toContain("I cannot restore it.");
  expect(suggested("log")).toMatch(/ join +of .* merging prices\.csv/);
  suggested("undo");
  expect(read(dir, "prices.csv")).toBe("");
  expect(suggested("stop")).toMatch(/^Stopped/);
});

test("the demo says plain `respool` when that is on PATH, and has a JSON form", async () => {
  const home = new TestHome();
  const bin = home.folder();
  symlinkSync(CLI, join(bin, "respool"));
  const env = { TMPDIR: home.folder(), PATH: bin + delimiter + home.env.PATH };
  expect((await home.run(["demo"], { env })).stdout).toMatch(/ respool -C \S+ undo\n/);

  const [scene, merge] = (await home.json(["demo"], { env })).scenes;
  expect(merge.offline.map(({ messages }: { messages: unknown[] }) => messages.length)).toEqual([2, 2]);
  expect(merge.synced[1]).toEqual(merge.synced[0]);
  expect(read(merge.dir, "prices.csv")).toBe("tea,450\nmug,900\nkettle,2900\n");
  expect(scene.before.files["prices.csv"]).toBe("");
  expect(scene.after.files["prices.csv"]).toBe(read(scene.dir, "prices.csv"));
  expect(scene.after.messages).toEqual((await (await home.connect()).session(scene.session).context()).messages);
});

test.each([undefined, "SIGTERM"] as const)(
  "the demo leaves nothing shared, and no second home (%s)",
  async (signal) => {
    const home = new TestHome();
    const TMPDIR = home.folder();
    const demo = follow(home.spawn(["demo"], { env: { TMPDIR } }));
    await demo.printed("agent-b joins");
    if (signal) demo.child.kill(signal);
    await demo.done;

    const client = await home.connect();
    for (const { id } of (await client.sessions()).sessions) {
      expect(await client.session(id).status()).toMatchObject({ shared: false, peers: [] });
    }
    expect(readdirSync(TMPDIR).filter((name) => existsSync(join(TMPDIR, name, "home")))).toEqual([]);
  },
);
