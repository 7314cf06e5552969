import { accessSync, constants, existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DAEMON_FILE, type DaemonInfo, readDaemonInfo } from "@respool/client/home";
import { unwritableHome } from "@respool/client/launch";
import { openEngine } from "@respool/engine";
import { RespoolError } from "@respool/model";
import { LOOPBACK, listen, localUrl } from "@respool/server";
import { tryLock } from "@respool/store";
import { buildApp } from "./app.ts";
import { outliveDiskErrors } from "./disk-errors.ts";
import { recordGaps } from "./gaps.ts";
import { readIdentity, writeIdentity, writePrivate } from "./home-files.ts";
import { watchReplacement } from "./own-files.ts";

const HOME_CHECK_INTERVAL = 2000;
/** How long requests get to finish once the daemon is stopping. */
const GRACE = 2000;

export interface DaemonOptions {
  home: string;
  /** Both default to those of the last start. */
  host?: string;
  port?: number;
  /** It runs under a terminal or a service manager, so no client may replace it. */
  foreground?: boolean;
}

export interface Daemon {
  info: DaemonInfo;
  stop(): void;
  /** Settles once everything is closed. */
  ended: Promise<void>;
}

/** Starts the one daemon of a home, and writes `daemon.json` once it is ready. */
export async function startDaemon({ home, foreground, ...asked }: DaemonOptions): Promise<Daemon> {
  const lockFile = join(home, "daemon.lock");
  const lock = lockHome(home, lockFile);
  /** What to close, in reverse order. */
  const closers: (() => unknown)[] = [() => lock.release(), outliveDiskErrors()];
  const close = async (): Promise<void> => {
    const failures: unknown[] = [];
    for (const closer of closers.reverse()) await (async () => closer())().catch((error) => failures.push(error));
    if (failures.length > 0) throw failures[0];
  };
  let stop = (): void => {};
  const stopped = new Promise<void>((resolve) => {
    stop = resolve;
  });
  let isHomeLost = (): boolean => false;
  // Writes to a deleted store would be acknowledged, and lost.
  const requireHome = (): void => {
    if (!isHomeLost()) return;
    setImmediate(stop);
    const message = `The home, ${home}, or its store, was deleted or replaced, so its daemon is ending.`;
    throw new RespoolError("HOME_UNWRITABLE", message, "Run the command again to start a new one.");
  };

  try {
    const engine = await openEngine({ home });
    closers.push(() => engine.close());
    isHomeLost = watchReplacement([lockFile, engine.store.database.path]);
    const last = readIdentity(home);
    // A copied home must not fight its original for a port, or for a folder.
    const moved = last.home !== engine.home;
    const host = asked.host ?? (moved ? undefined : last.host) ?? LOOPBACK;
    const app = await buildApp({ engine, token: last.token, host, stop, requireHome, foreground });
    closers.push(async () => {
      const impatient = setTimeout(() => app.server.closeAllConnections(), GRACE);
      await app.close().finally(() => clearTimeout(impatient));
    });

    if (moved && last.home && existsSync(last.home))
      engine.store.transaction(() => engine.store.folders.makeCheckoutsDormant());
    const port = await listen(app, host, asked.port ?? (moved ? undefined : last.port) ?? 0, "respool serve --detach");
    const info = { url: localUrl(host, port), token: last.token, pid: process.pid };
    writeIdentity(home, { token: last.token, home: engine.home, host, port });
    writePrivate(home, DAEMON_FILE, info);
    closers.push(() => readDaemonInfo(home)?.pid === process.pid && rmSync(join(home, DAEMON_FILE), { force: true }));

    // Peers and folders are taken up after the first reply, and a failure shows in their session's `status`.
    const resumed = Promise.all(
      [engine.following.resume(), recordGaps(engine)].map((work) =>
        work.catch((error: unknown) => app.log.error(error)),
      ),
    );
    closers.push(() => resumed);
    const watchHome = setInterval(() => {
      try {
        requireHome();
      } catch {
        // A home that is gone has stopped the daemon. A disk that fails is for the next request to report.
      }
    }, HOME_CHECK_INTERVAL);
    closers.push(() => clearInterval(watchHome));
    return { info, stop, ended: stopped.then(close) };
  } catch (error) {
    await close().catch(() => {});
    throw error;
  }
}

function lockHome(home: string, lockFile: string): { release(): void } {
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    accessSync(home, constants.W_OK);
  } catch (cause) {
    throw unwritableHome(home, cause);
  }
  const lock = tryLock(lockFile);
  if (lock) return lock;
  throw new RespoolError("ALREADY_RUNNING", `A daemon already serves ${home}.`, "Run `respool stop` first.");
}
