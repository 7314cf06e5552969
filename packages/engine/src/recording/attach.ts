import { hashOf, present, RespoolError } from "@respool/model";
import type { RecordingRow } from "@respool/store";
import type { Call } from "../call.ts";
import type { Engine } from "../engine.ts";
import { contains, realPath } from "../host-paths.ts";
import { folderAround, locate, noCheckout } from "../locate.ts";
import { start } from "../record/start.ts";
import { Scope } from "../scope.ts";
import { UNTIL_MARKED } from "./marks.ts";
import type { Report } from "./report.ts";

/** What a conversation held before it was first heard of is late. */
const FRESH = { transcript: null, last: null, state: "finished", lateUntil: UNTIL_MARKED, active: 0 } as const;

export interface Attached {
  scope: Scope;
  key: number;
}

/** Finds the recording that a report is for, or begins one: in the named session, the folder's shared one or its worktree's, or its own. */
export async function attach(engine: Engine, call: Call, report: Report): Promise<Attached> {
  const main = await attachMain(engine, call, report);
  const { recordings } = engine.store;
  if (!report.subagent) return main;
  const parent = present(recordings.get(main.key), "a recording");
  const known = recordings
    .named(report.agent, report.id, report.subagent)
    .find(({ session }) => session === parent.session);
  if (known) return { ...main, key: known.key };
  const row = { ...parent, ...FRESH, subagent: report.subagent };
  return { ...main, key: engine.store.transaction(() => recordings.add(row), false).key };
}

async function attachMain(engine: Engine, call: Call, report: Report): Promise<Attached> {
  const { store } = engine;
  const { agent, id, cwd } = report;
  const dirOf = ({ folder }: RecordingRow): string => store.folders.find(folder)?.dir ?? "";
  const around = folderAround(engine, cwd);
  // An agent's shell may have wandered out of its folder, or into a checkout inside it.
  const earlier = store.recordings.named(agent, id);
  const known =
    earlier.find(({ folder }) => folder === around?.id) ??
    (report.event === "start" ? earlier.find((row) => contains(dirOf(row), realPath(cwd))) : earlier[0]);
  const shared = known && store.shares.in(known.folder)?.session;
  if (known && !report.resumes && (shared ?? known.session) === known.session)
    return { scope: scopeOf(engine, known), key: known.key };
  if (known && !report.resumes && known.last !== null) throw leftBehind(dirOf(known));

  const dir = around?.dir ?? (report.init ? cwd : undefined);
  if (dir === undefined) throw noCheckout(engine, cwd);
  const worktree = around && store.worktrees.in(around.id);
  const named = report.session ?? (around && store.shares.in(around.id)?.session) ?? worktree?.session;
  const session =
    named ?? (await start(engine, { ...call, author: report.author ?? agent }, { dir, name: agent })).session;
  const scope = locate(engine, session, { checkout: dir }, "write");
  // Where other agents may take part, two of one kind need two names.
  const author =
    report.author ??
    worktree?.name ??
    (named && !isAlone(scope, report) ? `${agent}-${hashOf(id).slice(0, 4)}` : agent);
  const place = { folder: scope.at?.id ?? "", session: scope.log.id, told: scope.head.id };
  const row = store.transaction(
    () => store.recordings.add({ ...FRESH, ...place, agent, id, subagent: "", author }),
    false,
  );
  return { scope, key: row.key };
}

function isAlone({ engine, log }: Scope, { resumes }: Report): boolean {
  return resumes === true && !engine.store.shares.find(log.id);
}

export function scopeOf(engine: Engine, { session, folder }: RecordingRow): Scope {
  const { folders, sessions } = engine.store;
  const checkout = present(folders.checkout(session, folder), "a recording's checkout");
  return new Scope(engine, sessions.get(session), checkout.branch, folders.find(folder) ?? null);
}

function leftBehind(dir: string): RespoolError {
  const message = `${dir} is now shared in another session, and this conversation is private, so it is not recorded.`;
  return new RespoolError("FOLDER_SHARED", message, "Start a new conversation to take part in the shared session.");
}
