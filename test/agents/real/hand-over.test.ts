import { expect, test } from "vitest";
import { TestHome } from "../../support/home.ts";
import { claudeCodeDriver } from "../drivers/claude-code.ts";
import { codexDriver } from "../drivers/codex.ts";
import { geminiDriver } from "../drivers/gemini.ts";
import { openCodeDriver } from "../drivers/opencode.ts";
import { piDriver } from "../drivers/pi.ts";
import { expectOnlyTakenBack, opOf, pathsAt, playTwoTurns, stage, withoutBrief } from "../story.ts";

const LANDMARKS =
  /Prompt (one|two|for [\w-]+)|Writing it|Turn [\w -]+? is done|(first|second|pi|codex|gemini|opencode|claude-code)\.txt/g;

test("a session begun in Claude Code is rewound, and goes on elsewhere in Pi, then in each of the others", async () => {
  const first = await stage(claudeCodeDriver);
  await playTwoTurns(claudeCodeDriver, first);
  const turnOne = await opOf(first.session, "assistant", "Turn one is done.");
  const { url } = await first.respool("share");

  const elsewhere = new TestHome();
  const dir = elsewhere.folder();
  await elsewhere.json(["join", url, dir]);
  const story = ["Prompt one", "Writing it", "first.txt", "Turn one is done"];
  const files = ["first.txt", "keep.txt"];
  for (const driver of [piDriver("latest"), codexDriver, geminiDriver, openCodeDriver, claudeCodeDriver]) {
    const { agent } = driver;
    const { model, prompt, respool, session, read } = await stage(driver, elsewhere, dir);
    const { command } = await respool("resume", ...(agent === "pi" ? [turnOne] : []), "--agent", agent);
    expect(["first.txt", "second.txt"].map(read)).toEqual(["one\n", null]);
    model.say({ calls: [driver.write(dir, `${agent}.txt`, agent)] }, { text: `Turn of ${agent} is done` });
    await prompt(`Prompt for ${agent}`, command);

    story.push(`Prompt for ${agent}`, `${agent}.txt`);
    // Gemini CLI lists the folder's files before the conversation.
    const landmarks = withoutBrief(model.heard()).match(LANDMARKS) ?? ([] as string[]);
    expect([...new Set(landmarks.slice(landmarks.indexOf("Prompt one")))]).toEqual(story);
    expect(landmarks).not.toContain("second.txt");
    expectOnlyTakenBack(model.heard(), ["second.txt"]);
    story.push(`Turn of ${agent} is done`);
    files.push(`${agent}.txt`);
    expect(await pathsAt(session, await opOf(session, "assistant", `Turn of ${agent} is done`))).toEqual(files.sort());
  }

  await elsewhere.json(["sync"], { cwd: dir });
  expect(files.map(first.read)).not.toContain(null);
  const said = JSON.stringify((await first.session.context()).messages).match(/Prompt (one|two|for [\w-]+)/g);
  expect(said).toEqual(story.filter((words) => words.startsWith("Prompt")));
});
