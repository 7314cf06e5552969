import {
  diffTrees,
  type Hash,
  type History,
  incoming,
  listed,
  mergeTrees,
  type OpId,
  type Point,
  promptOf,
  RespoolError,
  requireSafePath,
} from "@respool/model";
import type { Call } from "../call.ts";
import { type ChangedPath, changedPaths } from "../changed-paths.ts";
import { type OpSummary, summarize } from "../read/summary.ts";
import type { Scope } from "../scope.ts";
import { projectOf } from "../scratch/project.ts";
import { runIn } from "../scratch/run-command.ts";
import { narrow, type Verdict } from "./narrow.ts";
import { type Suspect, suspectsBetween } from "./suspects.ts";

const SKIP = 125;

export interface BisectRequest {
  good: string;
  bad?: string;
  command: string[];
  env?: Record<string, string>;
  timeout?: number;
  link?: string[];
}

export interface Bisected {
  /** Null if skips leave the answer open. */
  op: OpId | null;
  prompt: OpId | null;
  promptText: string | null;
  changed: ChangedPath[];
  /** The changes that may be the first bad one, oldest first. */
  candidates: OpSummary[];
  runs: number;
  /** What the command printed at the earliest point known to be bad. */
  output: string;
  warnings: string[];
}

/** Finds the first change after `good` at which a command fails. It works in a scratch folder, and records nothing. */
export async function bisect(scope: Scope, { work }: Call, request: BisectRequest): Promise<Bisected> {
  const { history } = scope.log;
  const { command, env = process.env, timeout } = request;
  const names = { good: request.good, bad: request.bad ?? "HEAD" };
  const [good, bad] = [scope.resolve(names.good), scope.resolve(names.bad)];
  const link = (request.link ?? []).map(requireSafePath);
  if (good.tree === bad.tree) {
    const hint = "Choose an earlier good point. `respool checkpoint` captures changes that are only on disk.";
    throw new RespoolError("BAD_RANGE", `${names.good} and ${names.bad} have the same files.`, hint);
  }
  const suspects = suspectsBetween(history, good, bad);
  if (suspects.length === 0) {
    const message = `The good point, ${names.good}, comes after the bad one, ${names.bad}.`;
    throw new RespoolError("BAD_RANGE", message, "Swap `--good` and `--bad`.");
  }
  const leadsToBad = suspects.at(-1)?.followsGood;
  const treeOf = ({ point, followsGood }: Suspect): Hash =>
    followsGood || !leadsToBad ? point.tree : withGood(history, good, point);

  return scope.engine.scratches.use(projectOf(scope).lenders, link, async (scratch) => {
    const gaps = new Set<string>();
    const tried = new Map<Hash, { verdict: Verdict; output: string }>();
    const test = async (tree: Hash, { id }: Point, note: string): Promise<{ verdict: Verdict; output: string }> => {
      const known = tried.get(tree);
      if (known) return known;
      const step = `Run ${tried.size + 1}, at ${id.slice(0, 8)}: ${note}`;
      work.begin(step);
      for (const { path } of await scratch.moveTo(work, tree)) gaps.add(path);
      work.begin(step);
      const { started, exitCode, ending, output } = await runIn(scratch.dir, work, { command, env, timeout });
      if (!started) {
        const hint = "It runs at the top of that point's files. Name a script that is newer by its absolute path.";
        throw new RespoolError("BISECT_FAILED", `At ${id.slice(0, 12)}, the command ${ending}.`, hint);
      }
      const verdict: Verdict = exitCode === 0 ? "good" : exitCode === SKIP ? "skip" : "bad";
      tried.set(tree, { verdict, output });
      return { verdict, output };
    };

    const left = await narrow(work, suspects, async (suspect, count) => {
      const { verdict } = await test(treeOf(suspect), suspect.point, `${count} changes left`);
      return verdict;
    });
    // An end is run only if the answer rests on it.
    const [first, last] = [left[0], left.at(-1)] as [Suspect, Suspect];
    const atBad = await test(treeOf(last), last.point, "checking the bad end");
    if (atBad.verdict === "good") throw passesAtBad(names.bad);
    const warnings = atBad.verdict === "skip" ? [`The command skipped ${names.bad}, which was taken to be bad.`] : [];
    if (first.base) {
      const base = first.followsGood || treeOf(first) !== first.point.tree ? good : first.base;
      const atGood = await test(base.tree, base, "checking the good end");
      const name = base === good ? names.good : base.id.slice(0, 12);
      if (atGood.verdict === "bad") throw failsAtGood(name, atGood.output);
      if (atGood.verdict === "skip") warnings.push(`The command skipped ${name}, which was taken to be good.`);
    }

    if (gaps.size > 0) warnings.push(`Some runs lacked files that are withheld or purged: ${listed([...gaps])}.`);

    const candidates = left.map(({ point }) => summarize(history, point.id));
    const found = left.length === 1 ? describe(history, last.point) : NOT_FOUND;
    return { ...found, candidates, runs: tried.size, output: atBad.output, warnings };
  });
}

const NOT_FOUND = { op: null, prompt: null, promptText: null, changed: [] };

function describe(history: History, point: Point): Pick<Bisected, keyof typeof NOT_FOUND> {
  const before = history.point(point.parents[0] ?? point.id);
  // A replayed message carries the changes that were made before it was said.
  const prompt = promptOf(history, point.kind === "message.picked" ? { ...point, chat: before.chat } : point);
  const promptText = prompt === null ? null : (summarize(history, prompt).preview ?? "");
  return { op: point.id, prompt, promptText, changed: changedPaths(diffTrees(history.trees, before.tree, point.tree)) };
}

/** A branch that forked earlier may lack what the command tests, so it is tried with the good files merged in, if they fit. */
function withGood(history: History, good: Point, point: Point): Hash {
  const { trees } = history;
  const merged = mergeTrees(trees, incoming(history, good, point).baseOf(point), good.tree, point.tree);
  return trees.conflicts(merged).length > trees.conflicts(good.tree).length ? point.tree : merged;
}

function passesAtBad(name: string): RespoolError {
  const hint = "It must exit 0 where all is well, and 1 where the bug is. Check that, and the order of the two points.";
  return new RespoolError("BISECT_FAILED", `The command passes at ${name}, which was given as bad.`, hint);
}

function failsAtGood(name: string, output: string): RespoolError {
  const hint = "Choose an earlier good point, or check the command. If it needs an ignored path, add `--link <path>`.";
  const message = `The command fails at ${name} too, which should be good.\n\n${output}`.trimEnd();
  return new RespoolError("BISECT_FAILED", message, hint);
}
