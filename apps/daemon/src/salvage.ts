// This becomes dist/salvage.js, which `verify --repair` runs when SQLite's own file is damaged. It prints one JSON value.
import { join } from "node:path";
import { defaultHome } from "@respool/client/home";
import { waitFor } from "@respool/client/launch";
import { messageOf, RespoolError } from "@respool/model/errors";
import { salvage, tryLock } from "@respool/store/repair";

/** A hook may be starting a daemon, which ends as soon as it sees the damage. In milliseconds. */
const PATIENCE = 30_000;

try {
  const home = defaultHome();
  const lock = await waitFor(() => tryLock(join(home, "daemon.lock")), PATIENCE);
  if (!lock) throw new RespoolError("ALREADY_RUNNING", `A daemon still serves ${home}.`, "Run `respool stop` first.");
  console.log(JSON.stringify(salvage(join(home, "store.db"))));
  lock.release();
} catch (error) {
  const hint =
    "The damaged store is as it was. Check that the home's disk has room for a second copy, and repair again.";
  const failure = error instanceof RespoolError ? error : new RespoolError("STORE_FAILED", messageOf(error), hint);
  console.log(JSON.stringify({ error: failure }));
  process.exitCode = 1;
}
