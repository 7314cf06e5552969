import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hashOf, LIMITS } from "@respool/model";
import { PackReader, PackWriter } from "@respool/store/packs";
import { RuleFile } from "../../packages/checkout/src/capture/rule-file.ts";
import { readConfig } from "../../packages/checkout/src/git/config.ts";
import { readTrackedPaths } from "../../packages/checkout/src/git/tracked-paths.ts";
import { applyDelta, makeDelta } from "../../packages/store/src/packs/delta.ts";
import { encodeGroup, Group } from "../../packages/store/src/packs/group.ts";
import { Random } from "../support/random.ts";
import { mutateBytes, mutateText } from "./mutate.ts";
import { holds, type Target, unlessRefused } from "./target.ts";

/** A delta gives back what it was made of. A damaged one, in a group, is refused or stays within the size of an object. */
export const deltas: Target = {
  round: 100,
  start: () => (random, show) => {
    const base = random.bytes(random.int(400));
    const target = mutateBytes(random, base);
    const delta = makeDelta(base, target);
    assert.deepEqual(applyDelta(base, delta, target.length), target);
    const damaged = { back: random.pick([1, 1, 1, 2]), data: mutateBytes(random, delta) };
    show(damaged);
    let made: Buffer;
    try {
      made = new Group(encodeGroup([{ back: 0, data: base }, damaged], 1)).content(1);
    } catch (error) {
      assert.equal((error as Error).name, "RangeError");
      return false;
    }
    holds(made.length <= LIMITS.wholeObject);
    return true;
  },
};

/** A damaged pack gives an object's own bytes, or says that it is lost. */
export const packs: Target = {
  round: 10,
  async start(scratch) {
    const dir = scratch.folder("packs");
    const contents = [
      Buffer.from("short"),
      Buffer.alloc(9000, "text "),
      Buffer.from(new Random(1).noise(3000).toString("base64")),
    ];
    const writer = new PackWriter({ dir, names: [], prefix: "fuzz" });
    for (const content of [...contents, new Random(2).noise(600_000)]) writer.put(content);
    const names = (await writer.finish()).packs.map(({ name }) => name);
    const file = join(dir, names[0] ?? "");
    const sound = readFileSync(file);
    return (random) => {
      // The small objects are at the start, and the index at the end.
      const [start, middle, end] = [sound.subarray(0, 3500), sound.subarray(3500, -1800), sound.subarray(-1800)];
      writeFileSync(
        file,
        Buffer.concat(
          random.chance(50) ? [mutateBytes(random, start), middle, end] : [start, middle, mutateBytes(random, end)],
        ),
      );
      const reader = new PackReader({ dir, names, prefix: "fuzz" });
      const found = contents.map((content) =>
        unlessRefused(() => reader.get(hashOf(content)), "STORE_DAMAGED", "OBJECT_MISSING")?.equals(content),
      );
      reader.close();
      holds(!found.includes(false));
      return found.includes(true);
    };
  },
};

function gitIndex(version: number, paths: string[]): Buffer {
  const head = Buffer.from([...Buffer.from("DIRC"), 0, 0, 0, version, 0, 0, 0, paths.length]);
  const entry = (path: string) =>
    Buffer.from(
      `${"\0".repeat(version === 4 ? 63 : 62)}${path}`.padEnd(
        version === 4 ? 64 + path.length : (70 + path.length) & ~7,
        "\0",
      ),
    );
  const link = Buffer.concat([
    Buffer.from("link\0\0\0\x28"),
    Buffer.alloc(20, 1),
    Buffer.from("000000400000000100000000000000ff00000000", "hex"),
  ]);
  return Buffer.concat([head, ...paths.map(entry), link, Buffer.alloc(20)]);
}

/** No index, config or ignore file stops a capture: a peer can write the last of these. */
export const git: Target = {
  round: 100,
  start(scratch) {
    const file = join(scratch.folder("git"), "index");
    return (random, show) => {
      const index = mutateBytes(random, gitIndex(random.pick([2, 4]), ["a", "d/b"]));
      const config = mutateText(random, '[core]\n\texcludesFile = "~/x" # note\n[include]\n\tpath = config\n');
      const words = ["*", "**/", "*a", "**/a/", "?", "!", "[z-a]", "[[:x:]]", "[^", "(", "\\"];
      const rules = mutateText(random, "*.log\n!keep.log\n/d/**/e?\n[a-c]*b\n", words);
      show({ index, config, rules });
      writeFileSync(file, index);
      const tracked = readTrackedPaths(file, 20);
      readConfig(["/config"], () => config);
      for (const top of RuleFile.parse(rules)) {
        for (const ruleFile of [top, top.enter("d").enter("a".repeat(40))])
          for (const name of ["x.log", "e1", "a".repeat(200), `${"a".repeat(200)}b.log`])
            ruleFile.verdict(name, random.chance(50));
      }
      return tracked.length > 0;
    };
  },
};
