import { mkdirSync } from "node:fs";
import { openEngine } from "@respool/engine";
import { expect, test } from "vitest";
import { tempDir } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { recordLongSession } from "../support/long-session.ts";
import { browsing, hold, textIn } from "./browser.ts";

const { open, start } = browsing();
const DOT = Buffer.from("R0lGODlhAQABAIAAAP8AAAAAACH5BAAAAAAALAAAAAABAAEAAAICRAEAOw==", "base64");

async function twoTurns() {
  const started = await start({ "src/rate.ts": "const rate = 0;\nexport { rate };\n" });
  const first = await started.turn("set it to one", { "src/rate.ts": "const rate = 1;\nexport { rate };\n" });
  const second = await started.turn(
    "add a logo",
    { "logo.gif": DOT, "src/rate.ts": "const rate = 1;\nexport default rate;\n" },
    "A **bold** logo",
  );
  return { ...started, first, second };
}

test("scrubbing by click, keys and slider shows the conversation and the files as they were together", async () => {
  const { client, id, first, second } = await twoTurns();
  const { page, chat, files, row, chosen, press, isAt } = await open(client, id);
  await textIn(chat.locator(".markdown strong")).toBe("bold");
  await files.getByRole("button", { name: /^rate.ts/ }).click();
  await textIn(files.locator(".code")).toContain("export default rate");
  await textIn(files.locator(".hljs-keyword").first()).toBe("const");

  await row("Did it: set it to one").click();
  await isAt(first.reply);
  await textIn(files.locator(".code")).toBe("const rate = 1;\nexport { rate };");
  await textIn(files.locator(".tree")).not.toContain("logo.gif");
  expect(await chat.innerText()).not.toContain("add a logo");

  await press("ArrowUp");
  await isAt(first.answer);
  await textIn(chosen).toMatch(/bash make.*rate\.ts/s);
  await press("ArrowUp");
  await isAt(first.prompt);
  await textIn(files.locator(".code")).toContain("rate = 0");
  await press("]");
  await isAt(second.prompt);
  await press("ArrowLeft");
  await isAt(first.reply);

  await page.getByRole("slider", { name: "Scrub" }).fill("0");
  await textIn(chat).toContain("Nothing has been said yet");
  await press("End");
  await isAt(second.reply);
});

test("a tool call opens to its changes, which show as a diff and as an image", async () => {
  const { client, id, second } = await twoTurns();
  const { page, timeline, files, press, isAt } = await open(client, id, `&at=${second.answer}`);
  await isAt(second.answer);
  await textIn(files.locator(".code-line.removed")).toBe("export { rate };");
  await textIn(files.locator(".code-line.added")).toBe("export default rate;");
  await expect.poll(() => files.getByRole("img", { name: "logo.gif" }).evaluate((image) => image.naturalWidth)).toBe(1);
  await press("o");
  await textIn(timeline.locator(".inside")).toMatch(/2 files: logo.gif, src.rate.ts.*result call/s);
  await page.locator(".tool > button").last().click();
  await textIn(page.locator(".tool .fold-body")).toMatch(/command.*make call.*result call/s);
});

test("two points can be compared, a line leads to its prompt, and a link leads back", async () => {
  const { client, id, head, first, second } = await twoTurns();
  const { page, chat, files, row, button, isAt } = await open(client, id);
  await row("Start").click({ modifiers: ["Shift"] });
  await textIn(files).toContain(`2 files changed since ${head.slice(0, 8)}`);
  await textIn(chat).toContain("8 messages only here");

  await files.locator(".code-line.added", { hasText: "const rate = 1" }).click();
  await textIn(files.locator(".origin")).toMatch(/agent wrote this line for the prompt.*set it to one/s);
  await button("Go to the prompt").click();
  await isAt(first.prompt);
  await page.reload();
  await isAt(first.prompt);
  await page.goBack();
  await isAt(second.reply);
});

test("the keyboard alone finds a message, a file, and the prompt behind a line", async () => {
  const { client, id, first, second } = await twoTurns();
  const { page, dialog, files, press, isAt } = await open(client, id);
  await isAt(second.reply);
  await press("/");
  await page.keyboard.type("BOLD");
  await textIn(dialog.locator(".result")).toMatch(/^agent\s+A \*\*bold\*\* logo\s+\S+$/);
  await press("Enter");
  await expect.poll(() => page.url()).toContain(second.reply);
  await files.getByRole("button", { name: /^rate.ts/ }).waitFor();
  for (const key of ["f", "ArrowDown", "Enter"]) await press(key);
  await files.getByRole("group", { name: "src/rate.ts", exact: true }).focus();
  for (const key of ["ArrowDown", "Enter"]) await press(key);
  await textIn(files.locator(".origin")).toContain("set it to one");
  await press("Enter");
  await isAt(first.prompt);

  const background = () => page.locator("body").evaluate((body) => getComputedStyle(body).backgroundColor);
  const light = await background();
  await press("t");
  await page.reload();
  await isAt(first.prompt);
  expect(await background()).not.toBe(light);
});

test("a second agent's work comes in live, and a point that was chosen stays", async () => {
  const { client, id, dir, session, first } = await twoTurns();
  const { chat, files, row, chosen, isAt } = await open(client, id);
  await row("add a logo").waitFor();
  const other = new TestHome();
  const [theirs, { url }] = [other.folder(), await session.share()];
  await other.run(["join", url, theirs, "--author", "second"]);
  await other.run(["run", "--author", "second", "--", "sh", "-c", "echo hello > from-afar.txt"], { cwd: theirs });
  await textIn(chosen).toMatch(/second.*from-afar\.txt/s);
  await textIn(files.locator(".code-line.added")).toBe("hello");

  await row("Did it: set it to one").click();
  await isAt(first.reply);
  await client.session(id, { checkout: dir }).append({ role: "assistant", content: "said meanwhile" });
  await row("said meanwhile").waitFor();
  expect(await chat.innerText()).not.toContain("said meanwhile");
});

test("a link's refs are read once, so its points stay as the head moves on", async () => {
  const { client, id, session, first, second } = await twoTurns();
  const { page, timeline, chat, row, button, isAt } = await open(client, id, "&at=HEAD&vs=HEAD~4");
  await isAt(second.reply);
  await textIn(timeline.locator(".compared")).toContain("Did it: set it to one");
  await expect.poll(() => page.url()).toContain(`at=${second.reply}&vs=${first.reply}`);
  const { op } = await session.append({ role: "user", content: "one more" });
  await row("one more").waitFor();
  await textIn(chat).toContain("4 messages only here");

  const address = page.url().replace(/\?.*/, "");
  await page.goto(`${address}?at=HEAD`);
  await isAt(op);
  await page.goto(`${address}?at=nowhere`);
  await button("Go to the head").click();
  await isAt(op);
});

test("the followed head stays in view as the pane shrinks, and does not fetch back a reader who scrolled away", async () => {
  const { client, id, session, turn } = await start();
  for (let count = 0; count < 12; count++) await turn(`turn ${count}`, {});
  const { page, timeline, chosen, press } = await open(client, id);
  const list = timeline.locator(".scroll");
  const overhang = async () => {
    const [row, pane] = [await chosen.boundingBox(), await list.boundingBox()];
    return Math.round(row.y + row.height - pane.y - pane.height);
  };
  await textIn(chosen).toContain("Did it: turn 11");
  await page.setViewportSize({ width: 1440, height: 600 });
  await expect.poll(overhang).toBeLessThanOrEqual(0);

  await list.evaluate((pane) => pane.scrollTo(0, 0));
  await session.append({ role: "assistant", content: "said meanwhile" });
  await textIn(chosen).toContain("said meanwhile");
  expect(await list.evaluate((pane) => pane.scrollTop)).toBe(0);
  await press("End");
  await expect.poll(overhang).toBeLessThanOrEqual(0);
  await session.append({ role: "assistant", content: "and followed" });
  await textIn(chosen).toContain("and followed");
  expect(await overhang()).toBeLessThanOrEqual(0);
});

test("a long session is scrubbed and scrolled without ever being loaded whole", async () => {
  const home = new TestHome();
  mkdirSync(home.home);
  const engine = await openEngine({ home: home.home });
  const { id, early } = await recordLongSession(engine, tempDir(), 3000).finally(() => engine.close());
  const client = await home.connect();
  const { page, timeline, context, chosen, press, isAt } = await open(client, id);
  await textIn(context).toMatch(/earlier messages not counted/);
  const { rank } = await client.session(id).point({ at: early });
  await page.getByRole("slider", { name: "Scrub" }).fill(String(rank));
  await isAt(early);
  await chosen.waitFor();
  await timeline.locator(".row.dim").first().waitFor({ state: "attached" });
  expect(await timeline.getByRole("option").count()).toBeLessThan(400);

  const later = async () =>
    Number((await timeline.getByRole("button", { name: /later ops/ }).innerText()).replace(/\D/g, ""));
  const before = await later();
  await timeline.locator(".scroll").evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await expect.poll(later).toBe(before - 150);
  await press("Home");
  await textIn(chosen).toContain("Start");

  // A far point that is still being looked up gives way to a later choice.
  const release = await hold(page, "**/point?*rank=2000*");
  await page.getByRole("slider", { name: "Scrub" }).fill("2000");
  const abandoned = page.waitForEvent("requestfailed", (request) => request.url().includes("rank=2000"));
  await press("End");
  await abandoned;
  await release();
  await isAt((await client.session(id).point({ at: "main" })).op.id);
  await chosen.waitFor();
});

test("a narrow window shows one pane at a time, and nothing sticks out", async () => {
  const { client, id, session, first, second } = await twoTurns();
  await session.rewind({ to: first.reply });
  const narrow = { viewport: { width: 360, height: 700 } };
  const { page, timeline, chat, files, button, press, isAt } = await open(client, id, `&at=${second.reply}`, narrow);
  await isAt(second.reply);
  for (const [name, pane] of Object.entries({ Files: files, Conversation: chat, Timeline: timeline })) {
    await page.getByRole("radio", { name }).check();
    expect(await pane.isVisible()).toBe(true);
    expect(await page.locator(".pane:visible").count()).toBe(1);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  }
  await expect.poll(() => page.locator(".strip").getAttribute("aria-valuemax")).toBe("4");
  // The focus is on a radio button, which takes only the arrows.
  for (const key of ["x", "Home", "Shift+End"]) await press(key);
  await button("Clear the selection").waitFor();
  await textIn(page.locator(".point-name")).toContain("Rewound");
  // The page takes the system's font, so the bars must hold a wider one than this machine's too.
  for (const spacing of ["normal", "2px"]) {
    await page.locator("*").evaluateAll((all, by) => all.map(({ style }) => (style.letterSpacing = by)), spacing);
    for (const bar of [".point-name", ".point-bar", ".context-bar", "html"])
      expect(await page.locator(bar).evaluate((one) => one.scrollWidth - one.clientWidth), bar).toBe(0);
  }
});
