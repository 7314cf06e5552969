import assert from "node:assert/strict";
import {
  type Change,
  decodeNode,
  diffTrees,
  EMPTY_TREE,
  type Entry,
  editsOfDiff,
  editTree,
  entrySchema,
  foldOp,
  formatChange,
  hashOf,
  isSafePath,
  parseOp,
  resolveRef,
  writeJoin,
} from "@respool/model";
import { readPlan, VERBS } from "../../packages/engine/src/rewrite/plan-text.ts";
import { encodeNode } from "../../packages/model/src/files/node-codec.ts";
import { MemoryLog } from "../support/memory-log.ts";
import { mutateBytes, mutateText } from "./mutate.ts";
import { FILES, PATCH_WORDS, someOp } from "./samples.ts";
import { holds, type Target, unlessRefused } from "./target.ts";

function started() {
  const log = new MemoryLog();
  const asked = log.say(log.root, "ask");
  const written = log.write(asked, FILES);
  const file = log.file("other\n");
  const conflict = { sides: [file, null], bases: [log.file("base\n")] };
  const entries: Entry[] = [file, { ...file, conflict }, { type: "folder" }, { type: "symlink", target: ".." }];
  return {
    log,
    entries,
    ops: [log.root, asked, written, log.say(written, "again")],
    tree: log.history.point(written).tree,
  };
}

/** No text throws. An invalid op changes nothing, a valid one only safe paths, and we can join whatever is valid. */
export const ops: Target = {
  round: 30,
  start: () => (random, show) => {
    const { log, entries, ops } = started();
    const texts: string[] = [];
    show(texts);
    for (let left = 12; left > 0; left--) {
      texts.push(someOp(random, { ops, entries, entryAt: (op, path) => log.entry(op, path) }));
      const op = parseOp(texts.at(-1) ?? "");
      // The log takes no second first op.
      const folded =
        "id" in op && op.parents.length > 0
          ? unlessRefused(() => foldOp(log.history, op), "OBJECT_MISSING")
          : undefined;
      if (!folded || "waitsFor" in folded) continue;
      log.history.add(folded);
      const { id, parents, problem, tree } = folded.point;
      const [parent = ""] = parents;
      if (problem && parents.length === 1)
        assert.deepEqual([tree, log.chat(id)], [log.history.point(parent).tree, log.chat(parent)]);
      for (const [path, entry] of log.trees.entries(tree)) holds(isSafePath(path) && entrySchema.parse(entry));
      if (!problem || random.chance(30)) ops.push(id);
    }
    const valid = ops.map((id) => log.history.point(id)).filter(({ branch, problem }) => branch === "main" && !problem);
    const isAncestor = (one: string, of: string): boolean =>
      log.history.point(of).parents.some((up) => up === one || isAncestor(one, up));
    const heads = [...new Set(valid.map(({ id }) => id))]
      .filter((id) => !valid.some((other) => isAncestor(id, other.id)))
      .sort();
    const join =
      heads.length > 1 && unlessRefused(() => log.fold(writeJoin(log.history, "main", heads)), "OBJECT_MISSING");
    if (join) assert.equal(log.history.point(join).problem, null);
    return heads.length > 1;
  },
};

/** A ref names an op that exists, or is refused as a ref. */
export const refs: Target = {
  round: 300,
  start() {
    const { log, ops } = started();
    const head = ops.at(-1) ?? "";
    const names = {
      head: () => head,
      branch: (name: string) => (name === "main" ? head : undefined),
      label: () => undefined,
      withPrefix: (prefix: string) => ops.filter((id) => id.startsWith(prefix)),
    };
    return (random, show) => {
      const ref = mutateText(random, random.pick(["HEAD~1", "main~", head, `${head.slice(0, 6)}~0~1`]), [
        "~",
        "~0",
        "1",
      ]);
      show(ref);
      const id = unlessRefused(() => resolveRef(log.history, names, ref), "UNKNOWN_REF", "AMBIGUOUS_REF");
      holds(id === undefined || ops.includes(id));
      return id !== undefined;
    };
  },
};

/** Our own text patches apply exactly, and binary ones are refused. A damaged one gives only changes that an op may hold. */
export const patches: Target = {
  round: 100,
  start: () => (random, show) => {
    const { log, tree } = started();
    const edit = ([path, text]: [string, string]) => {
      const other = mutateText(random, path).toWellFormed();
      const content = log.file(
        random.chance(8) ? random.bytes(30) : mutateText(random, text, PATCH_WORDS),
        random.pick([0o644, 0o755]),
      );
      const after = random.pick<Entry | null>([content, content, null, { type: "symlink", target: "a" }]);
      return { path: random.chance(30) && isSafePath(other) ? other : path, after };
    };
    const target = editTree(log.trees, tree, Object.entries(FILES).map(edit));
    const diffs = diffTrees(log.trees, tree, target).map((change: Change) => formatChange(log.objects, change));
    const [own, isDamaged] = [diffs.map(({ patch }) => patch).join(""), random.chance(70)];
    const patch = isDamaged ? mutateText(random, own, PATCH_WORDS) : own;
    show(patch);
    const edits = unlessRefused(() => editsOfDiff(log.trees, tree, patch), "BAD_PATCH", "BAD_PATH", "PATCH_FAILED");
    for (const { path, after } of edits ?? [])
      holds(isSafePath(path) && entrySchema.nullable().parse(after) !== undefined);
    if (!isDamaged && diffs.some(({ binary }) => binary)) assert.equal(edits, undefined);
    else if (!isDamaged && own !== "")
      assert.deepEqual(diffTrees(log.trees, editTree(log.trees, tree, edits ?? []), target), []);
    return edits !== undefined;
  },
};

/** A plan is refused by its line, or every step that it gives stands on the line that it names. */
export const plans: Target = {
  round: 300,
  start: () => (random, show) => {
    const sample = "pick ab12  # note\nr cd34 new words\n> more\ns ef56\nd 0078\n\n# Range: 0000..ffff\n";
    const text = mutateText(random, sample, [...VERBS, "> ", "# Range: ", "..", " "]);
    show(text);
    const plan = unlessRefused(() => readPlan(text), "BAD_PLAN");
    const lines = text.split("\n");
    for (const { number, verb, ref, text: words } of plan?.lines ?? []) {
      const [first = "", second] = lines[number - 1]?.trim().split(/\s+/) ?? [];
      holds(
        verb.startsWith(first) && second === ref && (words === undefined || verb === "reword" || verb === "squash"),
      );
    }
    return plan !== undefined;
  },
};

/** A node is refused as damaged, or has only safe names and can be written and read again. */
export const nodes: Target = {
  round: 300,
  start() {
    const { log, entries, tree } = started();
    const edits = (count: number) =>
      Array.from({ length: count }, (_, at) => ({ path: `.gi${at}`, after: entries[at % 4] ?? null }));
    const samples = [editTree(log.trees, tree, edits(4)), editTree(log.trees, EMPTY_TREE, edits(60))];
    return (random, show) => {
      const bytes = mutateBytes(random, log.objects.get(random.pick(samples)));
      show(bytes);
      const node = unlessRefused(() => decodeNode(hashOf(bytes), bytes), "STORE_DAMAGED");
      if (node) assert.deepEqual(decodeNode("", encodeNode(node)), node);
      if (node && "children" in node) holds([...node.children.keys()].every(isSafePath));
      return node !== undefined;
    };
  },
};
