import {
  absenceOf,
  diffTrees,
  foldersOf,
  type Hash,
  listed,
  MemoryObjects,
  type OpId,
  type Point,
  present,
  RespoolError,
  sameBytes,
  Trees,
} from "@respool/model";
import type { Call } from "../call.ts";
import { afterCapture } from "../record/after-capture.ts";
import { observe } from "../record/capture.ts";
import { Scope } from "../scope.ts";
import { type Base, compareWithBase } from "./base.ts";
import { type Commit, type FileChange, gitMode, identity, importStream } from "./fast-import.ts";
import { Git } from "./git.ts";
import { commitMessage, describeAll, describeTurn } from "./messages.ts";
import { targetOf } from "./target.ts";
import { lineUp, turnsBehind } from "./turns.ts";

export interface GitExportRequest {
  name: string;
  at?: string;
  squash?: boolean;
}

export interface GitExported {
  branch: string;
  op: OpId;
  dir: string;
  base: string | null;
  commit: string;
  commits: { commit: string; subject: string; prompt: OpId | null }[];
  warnings: string[];
}

/** A commit to be, by the tree that it has. */
type Draft = Omit<Commit, "changes"> & { tree: Hash; prompt: OpId | null };

/** Writes the way to a point as commits on a new git branch. Of the repository, only objects and that one ref are written. */
export async function gitExport(
  scope: Scope,
  call: Call,
  { name, at, squash }: GitExportRequest,
): Promise<GitExported> {
  const { store, clock } = scope.engine;
  const { history, index } = scope.log;
  const start = history.point(present(index.first(), "a first op").id);
  const { body } = history.reading(start.id);
  const began = "git" in body ? body.git : undefined;
  const { place, dir } = repositoryPlace(scope, began?.folder);
  const git = new Git(dir);
  const target = await targetOf(git, name, began?.commit ?? null);
  const point = at === undefined ? await afterCapture(scope, call, {}, () => scope.head) : scope.resolve(at);

  const { disk } = await place.exclusive((folder) => observe(place, folder, call));
  const base = await compareWithBase({ git, target, store, work: call.work }, start.tree, disk);
  // Trees that only put turns in one line are not worth storing.
  const trees = new Trees(new MemoryObjects(store.objects));
  const drafts = await draftsOf(scope, call, trees, start, point, squash);
  const [leftOut, gaps] = [new Set<string>(), new Set<string>()];
  const commits = drafts.flatMap((draft, at): (Draft & Commit)[] => {
    const previous = drafts[at - 1];
    const all = previous ? changesBetween(trees, previous.tree, draft.tree) : base.changes;
    const changes = all.flatMap((change): FileChange[] => {
      if (absenceOf(trees.objects, change.version)) {
        gaps.add(change.path);
        return [];
      }
      const inSubmodule = [...foldersOf(change.path), change.path].some((path) => base.submodules.has(path));
      const isRefused = change.version?.type === "symlink" && /(^|\/)(\.gitmodules|gitmod~\d)[. ]*$/i.test(change.path);
      if (isRefused || (inSubmodule && previous)) leftOut.add(change.path);
      return inSubmodule ? [] : [isRefused ? { ...change, version: null } : change];
    });
    return changes.length > 0 ? [{ ...draft, changes }] : [];
  });

  const known = await git.attempt(["var", "GIT_COMMITTER_IDENT"]);
  const committer = known.ok ? known.stdout : identity(call.author, clock());
  const read = (hash: Hash): Iterable<Buffer> =>
    store.objects.has(hash) ? store.objects.stream(hash) : [trees.objects.get(hash)];
  const stream = importStream(commits, { ...target, committer }, read, call.work);
  const ids = commits.length > 0 ? (await git.run(["fast-import", "--quiet", "--done"], stream)).split("\n") : [];
  const commit = ids.at(-1) ?? target.base;
  if (commit === null)
    throw new RespoolError("BAD_REQUEST", "There are no files to commit.", "Export a point that has some.");
  call.work.throwIfCancelled();
  // The empty old value makes git refuse a branch that has appeared meanwhile.
  await git.run(["update-ref", "-m", "respool git-export", target.ref, commit, ""]);

  return {
    branch: name,
    op: point.id,
    dir,
    base: target.base,
    commit,
    commits: commits.map(({ message, prompt }, at) => ({
      commit: ids[at] ?? "",
      subject: message.split("\n", 1).join().toWellFormed(),
      prompt,
    })),
    warnings: warningsOf(trees, point, base, [...leftOut], [...gaps]),
  };
}

/** The folder where the session began, if this home still has it: a worktree of the session is in no repository. */
function repositoryPlace(scope: Scope, folder: string | undefined): { place: Scope; dir: string } {
  const { engine, log } = scope;
  const first = folder && engine.store.folders.checkout(log.id, folder) && engine.store.folders.find(folder);
  const at = first || scope.at;
  if (at) return { place: new Scope(engine, log, scope.branch, at), dir: at.dir };
  const hint = "Run it in a checkout of the session that is inside a git repository.";
  throw new RespoolError("NO_REPOSITORY", "The session has no folder here, and so no git repository.", hint);
}

/** The first draft has the tree of `start`, and the last that of `point`. */
async function draftsOf(
  { log: { history, id: session } }: Scope,
  { author: caller, work }: Call,
  trees: Trees,
  start: Point,
  point: Point,
  squash: boolean | undefined,
): Promise<Draft[]> {
  const draft = (by: Point, tree: Hash, text: string, prompts: OpId[] = []): Draft => ({
    author: by.author ?? caller,
    time: by.time ?? Math.max(...by.parents.map((id) => history.point(id).time ?? 0)),
    message: commitMessage(text, session, prompts),
    tree,
    prompt: prompts[0] ?? null,
  });
  const first = draft(start, start.tree, "Keep what was uncommitted when the session began");
  const turns = await turnsBehind(history, point, work);
  if (squash) {
    const asked = turns.filter(({ prompt }) => prompt !== null);
    const prompts = [...new Set(asked.flatMap(({ prompt }) => prompt ?? []))];
    return [first, draft(asked.at(-1)?.edits.at(-1) ?? point, point.tree, describeAll(history, prompts), prompts)];
  }
  const line = await lineUp({ history, trees, work }, turns, start.tree, point.tree);
  const each = line.map((turn) =>
    draft(turn.edits.at(-1) ?? point, turn.tree, describeTurn(history, turn), turn.prompt ? [turn.prompt] : []),
  );
  return [first, ...each, draft(point, point.tree, "Keep the outcome of merges and rewrites")];
}

function changesBetween(trees: Trees, from: Hash, to: Hash): FileChange[] {
  return diffTrees(trees, from, to).flatMap(({ path, before, after }): FileChange[] => {
    const [old, version] = [before, after].map((entry) => (entry?.type === "folder" ? null : entry));
    const isSame = old && version && sameBytes(old, version) && gitMode(old) === gitMode(version);
    return (old || version) && !isSame ? [{ path, version: version ?? null }] : [];
  });
}

function warningsOf(trees: Trees, point: Point, { uncaptured }: Base, leftOut: string[], gaps: string[]): string[] {
  const conflicts = trees.conflicts(point.tree).map(([path]) => path);
  const lists: [string, string[]][] = [
    ["These are in conflict, and were committed as they are on disk", conflicts],
    ["These tracked files are not captured, and stay as the base commit has them", uncaptured],
    ["These changes were left out, being in a submodule or a symlink that git forbids", leftOut],
    ["Versions of these are withheld or purged, so each commit keeps what the one before it has there", gaps],
  ];
  return lists.flatMap(([words, paths]) => (paths.length > 0 ? [`${words}: ${listed(paths)}.`] : []));
}
