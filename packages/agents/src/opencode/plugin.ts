import { resolve } from "node:path";
import { isMainThread } from "node:worker_threads";
import { connect } from "@respool/client";
import { Reporter } from "../reporter.ts";
import { hooksFor } from "./hooks.ts";
import type { Hooks, Host } from "./host.ts";

/** Marks a client whose folder is being recorded, also for another copy of Respool. */
const TAKEN = Symbol.for("respool.recording");
const TOAST_DURATION = 15_000;

/**
 * What the file that `install` writes hands to OpenCode. That runs on Bun, so `node` says what runs the daemon.
 * `RESPOOL_HOME` overrides the home. Of a global and a local installation, the first to load records.
 */
export function plugin(host: Host, installed: { home: string; node: string }): Partial<Hooks> {
  if (TAKEN in host.client) return {};
  Object.defineProperty(host.client, TAKEN, { value: true });
  const home = resolve(process.env.RESPOOL_HOME || installed.home);
  const reporter = new Reporter({ home, connect: () => connect({ home, node: installed.node }) });
  return hooksFor(host, reporter, (message) => {
    // Under the terminal interface plugins run in a worker, and what they print would spoil the screen.
    if (isMainThread) console.error(message);
    host.client.tui.showToast({ body: { message, variant: "warning", duration: TOAST_DURATION } }).catch(() => {});
  });
}
