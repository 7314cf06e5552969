import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { waitFor } from "@respool/client/launch";

export interface Watchman {
  /** What leads a client to this server. */
  env: NodeJS.ProcessEnv;
  stop(): Promise<void>;
}

/** A watchman that keeps its socket, settings and state in `home`, apart from any that the user runs. */
export async function startWatchman(home: string): Promise<Watchman> {
  const at = (name: string): string => join(home, `watchman.${name}`);
  // Newer versions pass over jj's store by themselves.
  writeFileSync(at("json"), JSON.stringify({ ignore_vcs: [".git", ".hg", ".jj"] }));
  const env = { HOME: home, TMPDIR: home, WATCHMAN_SOCK: at("sock"), WATCHMAN_CONFIG_FILE: at("json") };
  const files = ["sockname", "logfile", "pidfile", "statefile"].map(
    (option) => `--${option}=${at(option.replace(/name|file/, ""))}`,
  );
  const server = spawn("watchman", ["--foreground", "--no-save-state", ...files], {
    env: { PATH: process.env.PATH, ...env },
    stdio: "ignore",
  });
  const ended = once(server, "exit");
  const kill = (): void => void server.kill("SIGKILL");
  process.prependOnceListener("exit", kill);
  assert.ok(await waitFor(() => existsSync(env.WATCHMAN_SOCK) || undefined, 10_000), "watchman did not start.");
  return {
    env,
    async stop() {
      process.off("exit", kill);
      kill();
      await ended;
    },
  };
}
