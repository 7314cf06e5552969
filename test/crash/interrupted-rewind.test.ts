import { existsSync, writeFileSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { chat, failure, paths, say } from "../support/chat.ts";
import { shell, snapshot, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";

const home = new TestHome({ maxFileSize: 1000 }, afterAll);
const connect = () => home.connect({ node: ["--import", new URL("fault-preload.mjs", import.meta.url).href] });

/** Lets `after` writes into the checkout go by, and meets the next with `action`. Gives a test of whether it has. */
function arm(dir: string, after: number, action: "kill" | "fail") {
  writeFileSync(`${dir}.fault`, JSON.stringify({ after, action }));
  return () => !existsSync(`${dir}.fault`);
}

/** A session whose rewind to `to` takes every kind of step. Its last edits are not captured yet. */
async function scene() {
  await connect();
  const dir = home.folder({ edited: "old", "deleted/x": "old", swap: "old" });
  shell(dir, "ln -s edited link");
  const { session, id } = await home.start({}, dir);
  const to = await say(session, "one");
  const target = snapshot(dir);
  shell(dir, "rm -r deleted swap; mkdir swap empty; echo new > swap/x; rm link; echo new > link");
  await say(session, "two");
  write(dir, { edited: "uncaptured", added: "uncaptured" });
  return { dir, id, session, to, target, present: snapshot(dir) };
}

async function restart(id: string) {
  await home.ended();
  return (await connect()).session(id);
}

test("after an error at any file step of a rewind, nothing has moved, and the error gives the cause", async () => {
  for (let step = 0; ; step++) {
    const { dir, session, to, target, present } = await scene();
    const hasFired = arm(dir, step, "fail");
    const outcome = await session.rewind({ to }).catch((error) => error);
    if (!hasFired()) {
      expect([snapshot(dir), await chat(session)]).toEqual([target, ["one"]]);
      expect(step).toBeGreaterThan(15);
      break;
    }
    expect(outcome).toMatchObject({ code: "WRITE_FAILED", message: expect.stringContaining("ENOSPC") });
    expect([step, snapshot(dir), await chat(session)]).toEqual([step, present, ["one", "two"]]);
    await session.checkpoint();
    expect((await paths(session)).sort()).toEqual(Object.keys(present).sort());
  }
});

test("a recovery that is itself killed is finished by a later start", async () => {
  const { dir, id, session: first, to, present } = await scene();
  arm(dir, 18, "kill");
  await failure(first.rewind({ to }));
  await home.ended();
  for (const step of [3, 9, 12]) {
    arm(dir, step, "kill");
    await expect(connect()).rejects.toThrow("No daemon");
  }
  const session = await restart(id);
  expect([snapshot(dir), await chat(session)]).toEqual([present, ["one", "two"]]);
});

test("a recovery that is blocked says so and records nothing, and finishes once it can", async () => {
  const { dir, id, session: first, to, present } = await scene();
  arm(dir, 18, "kill");
  await failure(first.rewind({ to }));
  shell(dir, "chmod 555 .");
  const session = await restart(id);
  const error = await failure(session.checkpoint());
  expect(error.message).toMatch(/could not be taken back.*EACCES/);

  shell(dir, "chmod 755 .");
  expect((await session.checkpoint()).changed).toEqual([]);
  expect(snapshot(dir)).toEqual(present);
});

test("a failed move takes back even a file that is over the size limit", async () => {
  const { dir, session, present } = await scene();
  // Two files are written and synced, and the first is renamed.
  arm(dir, 5, "fail");
  await failure(session.patch({ files: { added: { text: "x".repeat(2000) }, edited: { text: "" } } }));
  expect(snapshot(dir)).toEqual(present);
});
