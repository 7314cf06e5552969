import { readDaemonInfo } from "@respool/client/home";
import { expect, onTestFinished } from "vitest";
import type { Driver } from "../driver.ts";
import { opOf, pathsAt, stage } from "../story.ts";

/** The daemon stands still for one whole tool. For an agent that prints its warnings. */
export async function outlastsAStall(driver: Driver) {
  const { home, dir, model, prompt, session, read } = await stage(driver);
  const pid = readDaemonInfo(home.home)?.pid ?? Number.NaN;
  const wake = () => void process.kill(pid, "SIGCONT");
  onTestFinished(wake);
  model.say(
    () => {
      process.kill(pid, "SIGSTOP");
      return { calls: [driver.write(dir, "a.txt", "a")] };
    },
    () => {
      wake();
      return { text: "Done." };
    },
  );
  const { output } = await prompt("Prompt one");
  expect(read("a.txt")).toBe("a");
  expect(output.match(/Respool is not recording/g)).toHaveLength(1);
  expect((await session.log()).ops.map(({ kind }) => kind)).toContain("recording.missed");
  expect((await session.context()).messages.map(({ role }) => role)).toEqual([
    "user",
    "assistant",
    "tool",
    "assistant",
  ]);
  expect(await pathsAt(session, await opOf(session, "assistant", "Done."))).toEqual(["a.txt", "keep.txt"]);
}
