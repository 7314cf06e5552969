import * as respool from "@respool/engine";
import { Work } from "@respool/store";
import { expect, onTestFinished, test } from "vitest";
import { tempDir } from "../support/files.ts";
import { Random } from "../support/random.ts";
import { faultsOf, MODEL_FORMATS } from "../support/validator/index.ts";
import { REWRITES } from "./rewrites.ts";
import { Talker } from "./talker.ts";

const SEEDS = Number(process.env.SEEDS ?? 40);
const SEEDS_PER_HOME = 20;
const STEPS = 30;

/** Counts the thinking blocks that were exported, so that a run cannot pass by exporting none. */
function expectValidContexts(talker: Talker) {
  let thoughts = 0;
  for (const as of talker.agents.map((agent) => talker.viewOf(agent))) {
    for (const format of MODEL_FORMATS) {
      const context = respool.context(talker.scope, { format, as, last: talker.random.chance(15) ? 3 : undefined });
      expect(faultsOf(format, context), `${format} as ${as}`).toEqual([]);
      thoughts += JSON.stringify(context).split('"type":"thinking"').length - 1;
    }
  }
  return thoughts;
}

async function rewrite(talker: Talker, name: string) {
  const before = talker.state();
  if (!(await REWRITES[name](talker)) || talker.random.chance(60)) return;
  const after = talker.state();
  await respool.undoOrRedo(talker.scope, talker.call(), "undo", {});
  expect(talker.state(), `undo of ${name}`).toEqual(before);
  if (talker.random.chance(50)) return;
  await respool.undoOrRedo(talker.scope, talker.call(), "redo", {});
  expect(talker.state(), `redo of ${name}`).toEqual(after);
}

test.each(Array.from({ length: Math.ceil(SEEDS / SEEDS_PER_HOME) }, (_, batch) => batch * SEEDS_PER_HOME))(
  "random branches, merges, rebases, compactions, drops and rewinds keep every context valid (seeds from %i)",
  async (first) => {
    const engine = await respool.openEngine({ home: tempDir(), clock: () => 0 });
    onTestFinished(() => engine.close());
    let thoughts = 0;
    for (let seed = first; seed < first + SEEDS_PER_HOME; seed++) {
      const { session } = await respool.start(engine, { author: "user", work: new Work() }, {});
      const talker = new Talker(engine, session, new Random(seed));
      for (let step = 0; step < STEPS; step++) {
        const name = step < 4 || talker.random.chance(45) ? "speak" : talker.random.pick(Object.keys(REWRITES));
        try {
          await (name === "speak" ? talker.speak() : rewrite(talker, name));
          thoughts += expectValidContexts(talker);
        } catch (error) {
          if (error instanceof Error) error.message = `Seed ${seed}, step ${step} (${name}): ${error.message}`;
          throw error;
        }
      }
    }
    expect(thoughts).toBeGreaterThan(0);
    expect(await respool.verify(engine, new Work(), { rebuild: true })).toMatchObject({ problems: [] });
  },
);
