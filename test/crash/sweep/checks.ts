import assert from "node:assert/strict";
import { appendFileSync, chmodSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { RespoolError } from "@respool/model";
import { read } from "../../support/files.ts";
import type { Machine } from "./machine.ts";
import { IGNORED, type Reply, type Scene } from "./scenarios.ts";
import type { Fault, Step } from "./steps.ts";
import { difference, filesIn, look, treeOf, type View, without } from "./view.ts";

const EDIT = "\nedited since the crash\n";
const CAUSES = { ENOSPC: /ENOSPC|is full/, EIO: /EIO|I\/O error/, EACCES: /EACCES|denied|unreadable/ };
/** SQLite does not always pass the system's error on. */
const SQLITE_CAUSES = /failed: .*(disk I\/O error|unable to open|readonly database)/;
/** These would send the user looking for damage, or for a fault of Respool's. */
const WRONG_DIAGNOSES = ["INTERNAL", "DAEMON_UNREACHABLE", "OBJECT_MISSING", "BAD_ARCHIVE"];

/** What a trial knows about how the scene's action went. */
export interface Outcome {
  /** Set if it was acknowledged. */
  reply?: Reply;
  /** Set if it was refused, and the same daemon still runs. */
  isRefused?: boolean;
  /** Paths in the checkout that have been edited since. */
  edited?: string[];
  /** Paths in the checkout that could not be read, which a capture skips and a move leaves alone. */
  denied?: string[];
}

/** Holds a machine to the promises, given how it looks before the scene's action and after it. */
export class Checks {
  readonly #machine: Machine;
  readonly #scene: Scene;
  readonly #before: View;
  readonly #after: View;

  constructor(machine: Machine, scene: Scene, before: View, after: View) {
    [this.#machine, this.#scene, this.#before, this.#after] = [machine, scene, before, after];
  }

  /** Call as soon as an action has failed, while the cause is still there. */
  failure(error: unknown, { code, lasts }: Fault, isRecovery: boolean) {
    if (!(error instanceof RespoolError)) throw error;
    const said = `${error.code}: ${error.message}`;
    const isWrong = WRONG_DIAGNOSES.includes(error.code) || (error.code === "STORE_DAMAGED" && code !== "EIO");
    assert(!isWrong, `wrong diagnosis: ${said}`);
    assert(CAUSES[code].test(error.message) || SQLITE_CAUSES.test(error.message), `the cause is not named: ${said}`);
    if (isRecovery || this.#scene.mayOutliveFailure || (lasts && /could not be taken back/.test(error.message))) return;
    const moved = difference(filesIn(this.#machine.read()), this.#before.files);
    assert(!moved, `files have moved (${moved}), and it said only ${said}`);
  }

  /** Call once the cause is gone, with a daemon running. */
  async all(outcome: Outcome) {
    const [machine, scene] = [this.#machine, this.#scene];
    const { edited = [], denied = [] } = outcome;
    let { reply } = outcome;
    await scene.holdStill?.();
    // Any command in a checkout first takes back an unfinished move. A folder that is none yet needs the same command,
    // and so does one that a join has left with paths that it was denied, and lists as skipped.
    if (outcome.isRefused) {
      const status = await machine.session.status().catch(() => undefined);
      const isUnfinished = !status || (denied.length > 0 && status.skipped.length > 0);
      if (isUnfinished && scene.mayOutliveFailure) reply = await scene.act?.();
    }
    const now = await look(machine);
    const beside = Object.keys(now.files).filter((path) => edited.includes(path.split(".conflict-")[0] ?? ""));
    const reported = denied.length > 0 ? (reply?.skipped ?? []).map(({ path }) => path) : [];
    const exempt = [...edited, ...beside, ...reported];
    const [fromOld, fromNew] = [this.#differ(now, this.#before, exempt), this.#differ(now, this.#after, exempt)];
    assert(!fromOld || !fromNew, `at neither point. From the old: ${fromOld}. From the new: ${fromNew}`);
    if (reply) assert(!fromNew, `acknowledged, but ${fromNew}`);
    if (outcome.isRefused && !scene.mayOutliveFailure) assert(!fromOld, `refused, but ${fromOld}`);
    for (const op of [...this.#before.ops.filter((op) => this.#after.ops.includes(op)), reply?.op ?? []].flat())
      assert(now.ops.includes(op), "an acknowledged op is gone");
    if (reply && edited.length === 0) this.#requireRecorded(now, denied);
    for (const path of edited) {
      const places = beside.filter((other) => other.split(".conflict-")[0] === path);
      assert(
        places.some((place) => read(machine.dir, place).includes(EDIT)),
        `the edit of ${path} is gone`,
      );
    }

    await scene.check?.(now);
    await this.#requireCapture(now, reported);
    const isPlain = exempt.length + denied.length === 0;
    // An action that changes nothing in sight, as gc does, is always run again.
    if (!fromOld && scene.act) {
      await scene.act();
      await machine.start();
      const again = isPlain && this.#differ(await look(machine), this.#after, []);
      assert(!again, `after a second try, ${again}`);
    }
    if (scene.isUndoable && isPlain) {
      await machine.session.undo();
      const undone = this.#differ(await look(machine), this.#before, []);
      assert(!undone, `after undo, ${undone}`);
    }
    const { problems } = await machine.client.verify();
    assert(problems.length === 0, `verify: ${problems[0]?.message}`);
  }

  #differ(now: View, expected: View, exempt: string[]) {
    if (!isDeepStrictEqual(now.chat, expected.chat)) return `the chat is ${JSON.stringify(now.chat)?.slice(0, 80)}`;
    if (!this.#scene.mayOutliveFailure && !isDeepStrictEqual(now.sessions, expected.sessions))
      return `the sessions are ${now.sessions}`;
    return difference(without(now.files, exempt), without(expected.files, exempt));
  }

  /** An old snapshot is never passed off as a new one, and what cannot be read is never recorded as deleted. */
  #requireRecorded({ tree }: View, denied: string[]) {
    const stale = Object.keys({ ...tree, ...this.#after.tree }).filter(
      (path) => denied.length > 0 && tree[path] === this.#before.tree[path],
    );
    const wrong = difference(without(tree, stale), without(this.#after.tree, stale));
    assert(!wrong, `acknowledged, but in its tree ${wrong}`);
  }

  async #requireCapture({ chat, files }: View, reported: string[]) {
    if (!chat) return;
    const { skipped } = await this.#machine.session.checkpoint();
    // A peer's change that could not be written stays in the tree. Only a sync tries it again.
    const unwritten = skipped.map(({ path }) => path).filter((path) => reported.includes(path));
    const kept = Object.entries(this.#after.tree ?? {}).filter(([path]) => unwritten.includes(path));
    const expected = { ...without(files, [IGNORED, ...unwritten]), ...Object.fromEntries(kept) };
    const wrong = difference(await treeOf(this.#machine), expected);
    assert(!wrong, `in the next checkpoint, ${wrong}`);
  }
}

/** Edits these files of the checkout, as a user might before the next start. */
export function edit({ dir }: Machine, paths: string[]) {
  for (const path of paths) appendFileSync(join(dir, path), EDIT);
}

/** Ends a denial as a user would, with a `chmod` that watchers hear of. Gives the paths in the checkout that it hit. */
export function permit({ root }: Machine, failed: readonly Step[]) {
  const paths = [...new Set(failed.map(({ path }) => path))].filter((path) => /^work(\/|$)/.test(path));
  for (const path of paths) {
    try {
      const stats = lstatSync(join(root, path));
      if (!stats.isSymbolicLink()) chmodSync(join(root, path), stats.mode);
    } catch {
      // Nothing is there.
    }
  }
  return paths;
}
