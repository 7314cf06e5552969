import {
  diffTrees,
  effectOf,
  HASH_PATTERN,
  type Hash,
  type History,
  listed,
  type OpId,
  type Point,
  previewOf,
  visibleChanges,
} from "@respool/model";
import { OUTSIDE } from "../call.ts";
import { changedPaths } from "../changed-paths.ts";
import { holderOf, promptBehind, promptBlocks } from "../read/asked.ts";
import { conflictsWithAuthors } from "../read/conflicts.ts";
import { warningsOf } from "../read/warnings.ts";
import { isOfAnotherSession } from "../revert/choose.ts";
import type { Scope } from "../scope.ts";
import type { Section } from "./fit.ts";
import type { Survey } from "./survey.ts";

const PATHS_IN_A_LINE = 6;

/** Whom a brief is for, what it covers, and the files at its start and now. */
export interface Subject {
  author: string;
  found: Survey;
  from: Hash;
  tree: Hash;
}

/** A brief's sections, the most important first. Recorded text is quoted, so it cannot pass for a line of the brief. */
export function sectionsOf(scope: Scope, subject: Subject): Section[] {
  const { history } = scope.log;
  const conflicts = conflictsWithAuthors(scope, subject.tree).map(({ path, authors = [] }) => {
    const known = [...new Set(authors.flatMap((author) => author ?? []))];
    return `${quoted(path)}${known.length > 1 ? `, between ${listed(known)}` : ""}`;
  });
  const changed = changedPaths(diffTrees(history.trees, subject.from, subject.tree));
  const turns = groupBy([...subject.found.edits.values()], (edit) => turnOf(history, edit));
  const undone = new Set([...subject.found.undone.values()].map(({ edit }) => turnOf(history, edit)));
  const asked = [...subject.found.asked].map((op) => {
    const paths = pathsOf(history, turns.get(op) ?? []).map(quoted);
    const outcome = paths.length > 0 ? `, which changed ${few(paths)}` : undone.has(op) ? ", since taken back" : "";
    return `${askedIn(history, op, subject.author)}${outcome}`;
  });
  return [
    { heading: "In conflict:", items: conflicts, weight: 8 },
    { heading: "Take care:", items: warningsOf(scope), weight: 4 },
    { heading: "Asked, newest first:", items: asked, weight: 2 },
    { heading: "Tried and taken back, so do not rely on it:", items: takenBack(history, subject), weight: 2 },
    { heading: "Done by others:", items: byOthers(history, subject), weight: 1 },
    { heading: "Files changed:", items: changed.map(({ path, status }) => `${quoted(path)} ${status}`), weight: 4 },
  ];
}

function takenBack(history: History, { author, found, tree }: Subject): string[] {
  const undone = [...found.undone.values()].map(({ edit }) => edit);
  const turns = groupBy(undone, (edit) => turnOf(history, edit) ?? nameOfUnasked(history, edit));
  const kept = groupBy([...found.edits.values()], (edit) => turnOf(history, edit));
  for (const prompt of found.unasked) if (!turns.has(prompt)) turns.set(prompt, []);
  const newest = ([key, [edit]]: [string, Point[]]): number => (edit ?? history.point(key)).generation;
  const discarded = [...found.discarded.values()].map((name) => `The branch ${quoted(name)}: discarded.`);
  return [...turns]
    .sort((a, b) => newest(b) - newest(a))
    .map(([key, edits]) => {
      const what = HASH_PATTERN.test(key) ? askedIn(history, key, author) : key;
      const paths = pathsOf(history, edits);
      const gone = paths.filter((path) => !history.trees.find(tree, path));
      const missing = new Set(gone);
      const restored = paths.filter((path) => !missing.has(path));
      const staying = pathsOf(history, kept.get(key) ?? []);
      const fates = [
        gone.length > 0 && ` Not on disk now: ${few(gone.map(quoted))}.`,
        restored.length > 0 && ` Its changes were taken out of ${few(restored.map(quoted))}.`,
        staying.length > 0 && ` Some of its changes stay, in ${few(staying.map(quoted))}.`,
      ];
      return `${what}: ${found.undone.get(edits[0]?.id ?? "")?.how ?? "rewound"}.${fates.filter(Boolean).join("")}`;
    })
    .concat(discarded);
}

function nameOfUnasked(history: History, edit: Point): string {
  const { kind, body } = history.reading(edit.id);
  return kind === "branch.merged" ? `The merge of ${quoted(body.source)}` : `Edits by ${whoMade(history, edit)}`;
}

function byOthers(history: History, { author, found }: Subject): string[] {
  const edits = [...found.edits.values()].filter((edit) => edit.author !== author || isOfAnotherSession(history, edit));
  return [...groupBy(edits, (edit) => whoMade(history, edit))].map(([who, own]) => {
    const prompt = own[0] && turnOf(history, own[0]);
    // A prompt that was dropped or rewound is not brought back as if it held.
    const why = prompt && found.asked.has(prompt) ? `, last for ${wordsOf(history, prompt)}` : "";
    return `${who} changed ${few(pathsOf(history, own).map(quoted))}${why}`;
  });
}

function turnOf(history: History, edit: Point): OpId | null {
  const prompt = promptBehind(history, edit);
  return prompt && holderOf(history, prompt);
}

function whoMade(history: History, edit: Point): string {
  if (isOfAnotherSession(history, edit)) return `${edit.author} (in another session)`;
  return edit.author === OUTSIDE.author ? "someone outside the agents' tools" : (edit.author ?? "");
}

function askedIn(history: History, op: OpId, reader: string): string {
  const { author, kind } = history.point(op);
  const label = kind === "context.compacted" ? "summary " : "";
  return `${label}${wordsOf(history, op)} (${op.slice(0, 8)}${author === reader ? "" : `, ${author}`})`;
}

function wordsOf(history: History, op: OpId): string {
  return quoted(previewOf(promptBlocks(history, op)));
}

function pathsOf(history: History, edits: readonly Point[]): string[] {
  const changes = edits.flatMap(({ id }) => visibleChanges(effectOf(id, history.reading(id)).changes));
  return [...new Set(changes.map(({ path }) => path))];
}

function groupBy<Key>(edits: readonly Point[], keyOf: (edit: Point) => Key): Map<Key, Point[]> {
  const groups = new Map<Key, Point[]>();
  for (const edit of edits) {
    const key = keyOf(edit);
    if (!groups.get(key)?.push(edit)) groups.set(key, [edit]);
  }
  return groups;
}

function few(items: string[]): string {
  return listed(items, PATHS_IN_A_LINE);
}

function quoted(text: string): string {
  return JSON.stringify(text);
}
