import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { chat as said, say } from "../support/chat.ts";
import { commitAll, git, read, snapshot, write } from "../support/files.ts";
import { browsing, hold, PERSON, textIn, turns } from "./browser.ts";

const { open, start } = browsing();

async function twoTurns() {
  const started = await start({ "a.txt": "start\n", "keep.txt": "precious\n" });
  const good = await started.turn("the good turn", { "a.txt": "good\n" });
  const bad = await started.turn("the bad turn", { "keep.txt": null, "junk.txt": "junk\n" });
  return { ...started, good, bad };
}

test("a rewind is previewed, changes the disk, leaves its work dimmed and reachable, and is undone", async () => {
  const { client, id, dir, session, good, bad } = await twoTurns();
  write(dir, { "a.txt": "unsaved\n" });
  const [disk, conversation] = [snapshot(dir), await said(session)];
  const { dialog, timeline, chat, toast, row, button, confirm, press, isAt } = await open(client, id);
  await row("Did it: the good turn").click();
  await isAt(good.reply);
  await button("Rewind to here").click();
  await textIn(dialog).toMatch(
    /4 messages will be taken back.*the bad turn.*bash make.*3 files will change.*junk.txt.*keep.txt/s,
  );
  await dialog.getByRole("button", { name: "a.txt" }).click();
  await textIn(dialog.locator(".code-line.removed")).toBe("unsaved");
  expect(snapshot(dir)).toEqual(disk);

  await confirm("Rewind");
  await textIn(toast).toContain("Rewound: 4 messages removed, 3 files changed.");
  expect([read(dir, "a.txt"), read(dir, "keep.txt"), existsSync(`${dir}/junk.txt`)]).toEqual([
    "good\n",
    "precious\n",
    false,
  ]);
  expect(await said(session)).toEqual(conversation.slice(0, 4));
  expect((await session.log()).ops[0]).toMatchObject({ kind: "session.rewound", author: PERSON });
  await textIn(chat).not.toContain("the bad turn");
  await timeline.locator(".row.dim", { hasText: "Did it: the bad turn" }).click();
  await isAt(bad.reply);

  await button("Undo").click();
  await textIn(toast).toContain("Undone");
  expect([snapshot(dir), await said(session)]).toEqual([disk, conversation]);
  await textIn(timeline.locator(".row.dim")).toMatch(/^Rewind[^R]*\(undone\)$/);
  await press("Control+Shift+z");
  await textIn(toast).toContain("Redone");
  expect(read(dir, "keep.txt")).toBe("precious\n");
});

test("work that came after the preview stops a rewind once, and so does a change of git branch", async () => {
  const { client, id, dir, session, turn } = await start({ "a.txt": "start\n" });
  commitAll(dir);
  const { reply } = await turn("first", { "a.txt": "first\n" });
  git(dir, "switch", "-c", "other");
  await turn("second", { "a.txt": "second\n" });
  const { dialog, toast, confirm, press, isAt } = await open(client, id, `&at=${reply}`);
  await isAt(reply);
  await press("r");
  await textIn(dialog).toMatch(/other.*4 messages will be taken back/s);
  await say(session, "unseen");
  await confirm("Rewind all the same");
  await textIn(dialog).toMatch(/New work came in.*5 messages will be taken back.*unseen/s);
  expect(read(dir, "a.txt")).toBe("second\n");
  await confirm("Rewind all the same");
  await textIn(toast).toContain("Rewound");
  expect(read(dir, "a.txt")).toBe("first\n");
});

test("an edit on disk after the preview stops a rewind too, and so it does again for another kind of rewind", async () => {
  const { client, id, dir, good } = await twoTurns();
  const { dialog, confirm, press, isAt } = await open(client, id, `&at=${good.reply}`);
  await isAt(good.reply);
  await press("r");
  await textIn(dialog).toContain("2 files will change");
  write(dir, { "late.txt": "late\n" });
  await confirm("Rewind");
  await textIn(dialog).toMatch(/New work came in.*3 files will change.*late.txt/s);

  await dialog.getByRole("radio", { name: "Files only" }).check();
  await textIn(dialog).toMatch(/No message will change.*3 files will change/s);
  write(dir, { "later.txt": "later\n" });
  await confirm("Rewind");
  await textIn(dialog).toMatch(/New work came in.*4 files will change/s);
  expect([read(dir, "late.txt"), read(dir, "later.txt")]).toEqual(["late\n", "later\n"]);
});

test("an action is of the point just chosen, even before that is on show", async () => {
  const { client, id, good, bad } = await twoTurns();
  const { page, dialog, row, press, isAt } = await open(client, id);
  await isAt(bad.reply);
  const release = await hold(page, `**/point?*at=${good.reply}*`);
  await row("Did it: the good turn").click();
  await press("r");
  await release();
  await textIn(dialog.locator(".point-line")).toContain("Did it: the good turn");
});

test("a toast's Undo takes back what it names, or nothing", async () => {
  const { client, id, dir, session, good } = await twoTurns();
  const { dialog, toast, button, confirm, press, isAt } = await open(client, id, `&at=${good.reply}`);
  await isAt(good.reply);
  await press("r");
  await textIn(dialog).toContain("2 files will change");
  await confirm("Rewind");
  await toast.hover();
  const { op } = await client.session(id, { checkout: dir, author: PERSON }).rewind({ to: good.prompt });
  await button("Undo").click();
  await textIn(toast).toContain(`no longer ${PERSON}'s latest step`);
  expect([(await session.status()).head, read(dir, "a.txt")]).toEqual([op, "start\n"]);
});

test("one turn is reverted and the later one stays, and a branch starts from any point", async () => {
  const { client, id, dir, session, good } = await twoTurns();
  const { page, dialog, toast, row, button, confirm, isAt } = await open(client, id, `&at=${good.answer}`);
  await isAt(good.answer);
  await button("Revert turn").click();
  await textIn(dialog).toMatch(/the good turn.*1 file will change/s);
  await confirm("Revert");
  await textIn(toast).toContain("Reverted");
  expect([read(dir, "a.txt"), read(dir, "junk.txt")]).toEqual(["start\n", "junk\n"]);

  await row("Did it: the good turn").click();
  await isAt(good.reply);
  await button("Branch from here").click();
  await dialog.getByRole("textbox").fill("bad name");
  await confirm("Create branch");
  await textIn(dialog.getByRole("alert")).toContain("cannot name a branch");
  await dialog.getByRole("textbox").fill("again");
  await dialog.getByRole("checkbox").check();
  await confirm("Create branch");
  await textIn(toast).toContain("Switched to the branch again");
  expect([(await session.status()).branch, read(dir, "keep.txt")]).toEqual(["again", "precious\n"]);
  expect(await page.getByRole("combobox", { name: "Branch to follow" }).inputValue()).toBe("again");
});

test("a range of the context bar is compacted by dragging, and dropped by keys", async () => {
  const { client, id, dir, session, bad } = await twoTurns();
  const disk = snapshot(dir);
  const { page, dialog, chat, context, toast, row, button, confirm, press, isAt } = await open(client, id);
  await isAt(bad.reply);
  await textIn(context).toMatch(/≈ \d+ tokens/);
  const { tokens, messages } = await session.stats();
  const strip = context.getByRole("slider");
  const { width } = await strip.boundingBox();
  const firstTurn = messages.slice(0, 4).reduce((sum, one) => sum + one.tokens, 0);
  await strip.dragTo(strip, {
    sourcePosition: { x: (width * firstTurn) / tokens - 5, y: 8 },
    targetPosition: { x: 3, y: 8 },
  });
  await textIn(context).toContain(`4 messages, ${firstTurn} tokens`);
  await button("Compact").click();
  await dialog.getByRole("textbox").fill("All went well.");
  await confirm("Compact");
  await row(/Compaction of 4 messages/).waitFor();
  await textIn(chat.locator(".by-summary")).toContain("All went well.");
  await press("/");
  await page.keyboard.type("went well");
  await textIn(dialog.locator(".result")).toContain("Compaction of 4 messages");
  await press("Escape");
  expect((await said(session)).slice(0, 2)).toEqual([expect.stringContaining("All went well."), "the bad turn"]);

  await expect.poll(() => strip.getAttribute("aria-valuemax")).toBe("5");
  for (const key of ["x", "End", "Shift+ArrowLeft", "Tab"]) await press(key);
  await page.getByRole("button", { name: "Drop", exact: true }).press("Enter");
  await textIn(dialog).toMatch(/3 messages will leave.*bash make call.*widened by 1/s);
  await press("Enter");
  await textIn(toast).toMatch(/Dropped 3 messages.*widened/s);
  expect([(await said(session)).length, snapshot(dir)]).toEqual([2, disk]);
});

test("a branch is reviewed, held by its guard and its protection, approved and merged", async () => {
  const { client, id, dir, session } = await start({ "a.txt": "start\n" });
  await session.protect({ target: "main" });
  await session.addGuard({ name: "no-todo", command: ["sh", "-c", "! grep TODO a.txt"] });
  const tree = await session.addWorktree({ name: "worker", dir: `${dir}-worker` });
  const turn = turns(client.session(id, { checkout: tree.dir, author: "worker" }), tree.dir);
  await turn("draft it", { "a.txt": "TODO\n" });
  const { page, dialog, toast, row, button, confirm } = await open(client, id);
  await page.getByRole("link", { name: /Review/ }).click();
  await button("agent/worker").click();
  const checks = page.getByRole("region", { name: "Checks" });
  await textIn(checks).toMatch(/Guard no-todo .*TODO.*Not approved, and main is protected/s);
  await textIn(page.locator("main")).toContain("draft it");
  expect(await button("Merge").isDisabled()).toBe(true);

  await turn("finish it", { "a.txt": "finished\n" });
  await button("Review again").click();
  await textIn(checks).toContain("Guard no-todo passed");
  await textIn(page.locator(".code-line.added")).toBe("finished");
  expect(await button("Merge").isDisabled()).toBe(true);
  await button("Approve").click();
  await textIn(checks).toContain(`Approved by ${PERSON}`);
  await button("Merge").click();
  await dialog.getByRole("radio", { name: "One summary" }).check();
  await confirm("Merge");
  await textIn(toast).toContain("Merged agent/worker: 1 message added, 1 file changed.");
  expect(read(dir, "a.txt")).toBe("finished\n");
  await row(/Merge agent.worker/).waitFor();
});

test("unreviewed work is not merged, and a discarded branch comes back by undo", async () => {
  const { client, id, dir, session } = await start({ "a.txt": "start\n" });
  const tree = await session.addWorktree({ name: "worker", dir: `${dir}-worker` });
  write(tree.dir, { "a.txt": "reviewed\n" });
  const { page, dialog, toast, button, confirm } = await open(client, id);
  await page.getByRole("link", { name: /Review/ }).click();
  await button("agent/worker").click();
  await button("Merge").click();
  write(tree.dir, { "a.txt": "slipped in\n" });
  await confirm("Merge");
  await textIn(dialog.getByRole("alert")).toContain("Nothing was changed");
  await confirm("Cancel");

  await button("Discard").click();
  await confirm("Discard");
  await textIn(page.locator("#page")).toContain("No branch to review");
  expect([existsSync(tree.dir), read(dir, "a.txt")]).toEqual([false, "start\n"]);
  await button("Undo").click();
  await textIn(toast).toContain("Undone");
  expect(read(tree.dir, "a.txt")).toBe("slipped in\n");
});

test("conflicts show both sides, and are settled by taking one or by combining them", async () => {
  const { client, id, dir, session, turn } = await start({ "a.txt": "base\n", "b.txt": "top\r\nbase\r\n" });
  const tree = await session.addWorktree({ name: "worker", dir: `${dir}-worker` });
  write(tree.dir, { "a.txt": "theirs\n", "b.txt": "top\r\ntheirs\r\n" });
  await turn("ours", { "a.txt": "ours\n", "b.txt": "top\r\nours\r\n" });
  await session.merge({ from: tree.branch });
  const { page, toast, button } = await open(client, id);
  await button("Resolve").click();
  const side = (author: string) => page.getByRole("region", { name: /^Side/ }).filter({ hasText: author });
  await textIn(side("agent").locator(".code-line.added")).toBe("ours");
  await textIn(side("worker").locator(".code-line.added")).toBe("theirs");
  await side("worker").getByRole("button").click();
  await textIn(toast).toContain("Resolved a.txt");
  expect(read(dir, "a.txt")).toBe("theirs\n");

  await textIn(page.getByRole("heading", { level: 1 }).last()).toBe("b.txt");
  expect(await button("Save and resolve").isDisabled()).toBe(true);
  await page.getByRole("textbox").fill("top\nours and theirs\n");
  await button("Save and resolve").click();
  await textIn(page.locator("#page")).toContain("No conflicts");
  expect([read(dir, "b.txt"), (await session.status()).conflicts]).toEqual(["top\r\nours and theirs\r\n", []]);
});
