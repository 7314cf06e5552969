import { once } from "node:events";
import { toRespoolError } from "@respool/model";
import { optimiseOnlyHotWasm } from "@respool/sync/relay";
import type { Settings } from "./settings.ts";
import { startHub } from "./start.ts";

// `respool hub` starts this, sends it the settings, and hears how the start went.

/** A store that hangs must not keep the hub from ending. */
const LONGEST_DRAIN = 20_000;

function report(message: object): Promise<unknown> {
  return new Promise((resolve) => process.send?.(message, resolve));
}

// If the command is killed, so is the hub. All that it has acknowledged is stored.
process.once("disconnect", () => process.exit(1));
// A log that cannot be written must not stop it.
process.stdout.on("error", () => {});
const stopped = new Promise((resolve) => {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
});
const warnings: Error[] = [];
let warn = (warning: Error): unknown => warnings.push(warning);
process.removeAllListeners("warning").on("warning", (warning) => warn(warning));

try {
  const [settings] = (await once(process, "message")) as [Settings];
  optimiseOnlyHotWasm();
  const { url, tokenFile, monitor, drain } = await startHub({ ...settings, token: process.env.RESPOOL_HUB_TOKEN });
  warn = ({ message }) => monitor.log.warn(message);
  warnings.forEach(warn);
  await report({ ready: { url, pid: process.pid, tokenFile: tokenFile ?? null } });
  await stopped;
  setTimeout(() => process.exit(1), LONGEST_DRAIN);
  await drain();
  process.exit(0);
} catch (error) {
  await report({ error: toRespoolError(error).toJSON() });
  process.exit(1);
}
