import assert from "node:assert/strict";
import { type History, type OpId, writeJoin } from "@respool/model";
import { Random } from "../support/random.ts";
import { ACTIONS, type Action, newFile, write } from "./actions.ts";
import type { Author } from "./author.ts";
import type { Machines } from "./machines.ts";
import { firstOp, type Replica } from "./replica.ts";
import { scaledChoices, skewedReplicas, stepClock } from "./set-up.ts";
import { World } from "./world.ts";

/** Counts what runs have done, by name. */
export type Tally = Map<string, number>;

/** Runs one seed, and throws if a promise is broken. `trace` is told of each op and its files. */
export async function simulate(
  machines: Machines,
  seed: number,
  tally: Tally,
  trace: (line: string) => void = () => {},
): Promise<void> {
  const random = new Random(seed);
  const first = firstOp(`seed ${seed}`);
  const replicas = await skewedReplicas(machines, random, first);
  const world = new World(random, replicas, first, trace);

  const founder = world.authors[0] as Author;
  await write(world, founder, { a: newFile(world), "d/e": newFile(world) });
  if (random.chance(90)) world.network.heal();

  const choices = scaledChoices(random, ACTIONS);
  for (let steps = 20 + random.int(100); steps > 0 && choices.length > 0; steps--) {
    const author = random.pick(world.authors);
    stepClock(random, author.replica);
    await (ACTIONS[random.pick(choices)] as Action).run(world, author);
  }
  settle(world);
  comparePoints(world);

  const count = (name: string): unknown => tally.set(name, (tally.get(name) ?? 0) + 1);
  for (const [id, text] of world.texts) {
    const { kind } = JSON.parse(text) as { kind: string };
    count(kind);
    if (kind === "branch.joined" && world.views.get(id)?.files.some(({ sides }) => sides > 0)) count("with conflicts");
  }
}

/** Once everyone has everything, looking writes nothing, and syncing writes at most the one join that all computed. */
function settle(world: World): void {
  const { authors, network } = world;
  network.heal();
  const heads = new Set(authors.map((author) => world.look(author).id));
  assert.equal(heads.size, 1, "replicas with the same ops stand at different points");
  assert(!network.heal(), "an idle replica wrote an op");

  for (const { replica } of authors) replica.publish();
  assert(!network.heal(), "replicas published different joins");
  for (const { replica } of authors) {
    assert.deepEqual(replica.log.heads(), [...heads], "syncing did not come to rest");
    assert.equal(replica.log.waitingCount(), 0, "an op still waits");
  }
}

/** Each op is the same point on every replica, and each join is what another replica computes with nothing cached. */
function comparePoints({ authors, random, views, texts }: World): void {
  const [first, ...others] = authors.map(({ replica }) => replica) as [Replica, ...Replica[]];
  for (const id of first.ops()) {
    const { tree } = first.log.history.point(id);
    assert.deepEqual({ id, chat: first.chatAt(id), files: first.filesAt(id) }, views.get(id), "points differ");
    for (const other of others) {
      const point = other.log.history.point(id);
      assert.deepEqual(
        [point.problem, point.tree, other.chatAt(id)],
        [null, tree, views.get(id)?.chat],
        "points differ",
      );
    }
  }
  for (const [id, text] of texts) {
    const { parents, branch } = JSON.parse(text) as { parents: OpId[]; branch: string };
    if (parents.length < 2) continue;
    const again = writeJoin(uncached(random.pick(others).log.history), branch, random.shuffled(parents));
    assert.equal(again.id, id, "a join depends on what was cached");
  }
}

/** The merge keeps its caches by history, so the same history under a new identity has none. */
function uncached(history: History): History {
  return new Proxy(history, {
    get(target, name: keyof History) {
      const member = target[name];
      return typeof member === "function" ? member.bind(target) : member;
    },
  });
}
