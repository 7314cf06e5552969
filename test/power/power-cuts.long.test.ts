import { join } from "node:path";
import { expect, test } from "vitest";
import { say } from "../support/chat.ts";
import { shell, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { Random } from "../support/random.ts";
import { contentsOf } from "../upgrade/contents.ts";
import { unpackStore } from "../upgrade/stores.ts";
import { PowerCuts, type Step } from "./cuts.ts";

const newHome = () => new TestHome({ repackAfter: null });

/** Two points that differ in every way that an entry can. */
async function twoPoints() {
  const home = newHome();
  const { session, id, dir } = await home.start({
    edited: "old",
    "alone/edited": "old",
    "gone/deep/file": "old",
    swapped: "file",
    same: "",
  });
  shell(dir, "ln -s same link");
  const first = await say(session, "first");
  shell(
    dir,
    "rm -r gone swapped link; mkdir swapped made; echo new | tee edited alone/edited swapped/file made/file; chmod +x same",
  );
  await say(session, "second");
  return { home, id, dir, session, first };
}

async function cutEverywhere(home: TestHome, steps: Step[], distinctStates: number, kills?: "once" | "twice") {
  const cuts = await PowerCuts.record(home, steps);
  expect(new Set(cuts.states.map((state) => JSON.stringify(state))).size).toBe(distinctStates);
  await cuts.everywhere();
  if (kills) await cuts.afterKills(kills === "twice");
  report(cuts);
}

function report({ cuts, disks }: PowerCuts) {
  console.log(`${cuts} cuts, ${disks} different disks`);
}

test("a rewind", async () => {
  const { home, id, first } = await twoPoints();
  await cutEverywhere(home, [(client) => client.session(id).rewind({ to: first })], 2, "twice");
});

test("a merge", async () => {
  const { home, id, dir, session, first } = await twoPoints();
  await session.branch({ name: "side", from: first });
  await session.switch({ to: "side" });
  write(dir, { edited: "other" });
  await say(session, "aside");
  await cutEverywhere(home, [(client) => client.session(id).merge({ from: "main" })], 2);
});

test("the first session of a new home", async () => {
  const home = new TestHome();
  const dir = home.folder({ file: "text" });
  const steps: Step[] = [
    (client) => client.init({ dir }),
    (client) => say(client.session("current", { cwd: dir }), "one"),
  ];
  await cutEverywhere(home, steps, 3, "once");
});

test("a capture into a pack", async () => {
  const home = newHome();
  const { id, dir } = await home.start();
  const random = new Random(1);
  write(dir, Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`${n}`, random.noise(8000)])));
  await cutEverywhere(home, [(client) => say(client.session(id), "many files")], 2);
  expect(home.packs()).not.toEqual([]);
});

test("archiving a session, removing it, and gc", async () => {
  const { home, id } = await twoPoints();
  const { client } = await home.start({ kept: "by another session" });
  await client.gc();
  const file = join(home.folder({ other: "" }), "archive");
  const steps: Step[] = [
    (client) => client.session(id).archive({ file }),
    (client) => client.removeSession(id),
    (client) => client.gc({ full: true }),
  ];
  await cutEverywhere(home, steps, 3, "once");
});

test("joining a shared session, in a new folder", async () => {
  const [host, home] = [await twoPoints(), newHome()];
  const [{ url }, dir] = [await host.session.share(), join(home.folder(), "new/folder")];
  const step: Step = (client) => client.join({ url, dir });
  const cuts = await PowerCuts.record(home, [step]);
  await cuts.thenAgain(step);
  // With the peer gone, nothing that was lost can come again.
  await host.home.stop();
  await cuts.atTheEnd();
  report(cuts);
});

test("restoring an archive, in a new folder", async () => {
  const [source, home] = [await twoPoints(), newHome()];
  const [file, dir] = [join(source.home.folder(), "archive"), join(home.folder(), "new/folder")];
  await source.session.archive({ file });
  const cuts = await PowerCuts.record(home, [(client) => client.restore({ file, dir })]);
  await cuts.atTheEnd();
  report(cuts);
});

test("a migration", async () => {
  const home = newHome();
  const { contents } = unpackStore(1, home.home);
  const cuts = await PowerCuts.record(home, [], contentsOf);
  expect(cuts.states).toMatchObject([{ shown: contents }]);
  await cuts.everywhere();
  report(cuts);
});
