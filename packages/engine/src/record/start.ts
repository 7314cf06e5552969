import { randomBytes } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname } from "node:path";
import type { Folder, Skipped } from "@respool/checkout";
import { EMPTY_TREE, type Hash, type OpId, RespoolError } from "@respool/model";
import { sessionIdOf } from "@respool/store";
import { type Call, OUTSIDE, settle } from "../call.ts";
import type { Engine } from "../engine.ts";
import { contains, realPath } from "../host-paths.ts";
import { DEFAULT_BRANCH } from "../locate.ts";
import { writeOwnOp } from "../secrets/write-own-op.ts";
import { advanceFolder } from "./capture.ts";

export interface Started {
  session: string;
  head: OpId;
  branch: string;
  dir: string | null;
  skipped: Skipped[];
  shared?: boolean;
}

/**
 * Starts a session. Its first op only names the folder's tree, so in a known folder this costs almost nothing.
 * A shared folder serves only its shared session, so there it gives that one.
 */
export async function start(
  engine: Engine,
  call: Call,
  { dir, name, imported }: { dir?: string; name?: string; imported?: string },
): Promise<Started> {
  const { store } = engine;
  const begin = (folder: Folder | null, tree: Hash): Started => {
    const git = folder?.git() ?? null;
    const body = {
      tree,
      name,
      imported,
      nonce: randomBytes(12).toString("hex"),
      git: folder && git ? { ...git, folder: folder.id } : undefined,
    };
    const header = { parents: [], branch: DEFAULT_BRANCH, author: call.author, time: engine.clock() };
    const op = writeOwnOp(engine, undefined, header, { kind: "session.started", body });
    const log = store.sessions.create(sessionIdOf(op.id));
    log.append(op);
    const started = { session: log.id, head: op.id, branch: DEFAULT_BRANCH };
    if (folder) {
      advanceFolder({ engine, log }, folder, tree, engine.leases.creditFor(folder.id, OUTSIDE, OUTSIDE));
      store.folders.putCheckout({ ...started, folder: folder.id, absorbed: folder.captured, seen: tree, git, live: 1 });
    }
    return settle(call, { ...started, dir: folder?.dir ?? null, skipped: folder?.skipped() ?? [] });
  };

  if (dir === undefined) return store.transaction(() => begin(null, EMPTY_TREE));
  const real = requireRecordable(engine, dir);
  if (!existsSync(real) || !statSync(real).isDirectory()) {
    throw new RespoolError("BAD_PATH", `${dir} is not a folder.`, "Create it first, or name another.");
  }
  return engine.folders.use(real, async (folder) => {
    const shared = store.shares.in(folder.id)?.session;
    const checkout = shared && store.folders.checkout(shared, folder.id);
    if (checkout) {
      const { session, head, branch } = checkout;
      return { session, head, branch, dir: folder.dir, skipped: folder.skipped(), shared: true };
    }
    const tree = await folder.observe(call.work);
    call.work.throwIfCancelled();
    return store.transaction(() => begin(folder, tree));
  });
}

/** The real path of a folder that is fit to be a checkout. */
export function requireRecordable({ home }: Engine, dir: string): string {
  const real = realPath(dir);
  if (dirname(real) === real || contains(real, realPath(homedir()))) {
    const message = `${real} is your home folder or holds it, and a rewind there would move everything that you own.`;
    throw new RespoolError("UNSAFE_FOLDER", message, "Run `respool init` in a project's own folder.");
  }
  if (contains(real, home) || contains(home, real)) {
    const message = `${real} overlaps Respool's home, ${home}, which must stay outside every checkout.`;
    throw new RespoolError(
      "UNSAFE_FOLDER",
      message,
      "Record another folder, or set RESPOOL_HOME to a place outside this one.",
    );
  }
  return real;
}
