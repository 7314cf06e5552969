import assert from "node:assert/strict";
import { readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PLAIN_GIT } from "../../../scripts/lib/git-environment.ts";
import type { Scratch } from "../../../scripts/lib/scratch.ts";
import { nth } from "../nth.ts";
import { Shell } from "../shell.ts";
import type { Recorder, Tool } from "./tool.ts";
import { startWatchman } from "./watchman.ts";

/** jj, looking at every file. */
export const jj: Tool = { name: "jj", needs: ["jj"], open: (dir, scratch) => open(dir, scratch, false) };

/** jj, asking a running watchman which files changed. */
export const jjWithWatchman: Tool = {
  name: "jj with watchman",
  needs: ["jj", "watchman"],
  open: (dir, scratch) => open(dir, scratch, true),
};

/**
 * The repository is not colocated, which spares jj the upkeep of git's index and refs. A point is an operation. A
 * checkpoint is `util snapshot`, which does nothing else, and a rewind is `op restore`, which snapshots first.
 */
async function open(dir: string, scratch: Scratch, watched: boolean): Promise<Recorder> {
  const [home, store] = [scratch.folder("jj"), join(dir, ".jj")];
  const settings = [
    'user = { name = "bench", email = "bench@example.invalid" }',
    // By default it leaves out new files over 1 MiB.
    "snapshot.max-new-file-size = 0",
    `fsmonitor.backend = "${watched ? "watchman" : "none"}"`,
  ];
  writeFileSync(join(home, "jj.toml"), settings.join("\n"));
  const watchman = watched ? await startWatchman(home) : undefined;
  const shell = new Shell(dir, { ...PLAIN_GIT, HOME: home, JJ_CONFIG: join(home, "jj.toml"), ...watchman?.env });
  const run = (...args: string[]): Promise<Buffer> => shell.bytes(["jj", "--quiet", ...args]);
  const look = (...args: string[]): Promise<Buffer> => run("--ignore-working-copy", ...args);

  const paths = async (): Promise<string[]> =>
    `${await look("file", "list", "-T", 'path ++ "\\0"')}`.split("\0").filter(Boolean);
  const checkpoint = async (): Promise<string> => {
    await run("util", "snapshot");
    // Asking jj for the operation's id would charge it for a second process.
    return nth(readdirSync(join(store, "repo/op_heads/heads")), 0);
  };

  await run("git", "init", "--no-colocate");
  assert.deepEqual(await paths(), [], "jj stored files before its first capture.");
  return {
    store,
    firstCapture: async () => void (await checkpoint()),
    checkpoint,
    rewind: async (point) => void (await run("op", "restore", point)),
    paths,
    read: (point, path) => run("--at-op", point, "file", "show", `root-file:${JSON.stringify(path)}`),
    async check() {
      if (!watched) return;
      // jj falls back to a scan without a word. It gives a list only if it holds a clock that watchman knows.
      const changed = await look("debug", "watchman", "query-changed-files");
      assert.match(`${changed}`, /^Changed files: Some\(/, "jj is not using watchman.");
    },
    async close() {
      shell.close();
      await watchman?.stop();
      renameSync(store, join(home, "store"));
    },
  };
}
