import { join } from "node:path";
import type { Client } from "@respool/client";
import { Actor, PERSON, writeFiles } from "./actor.ts";
import { CART_TEST, DISCOUNT, PROJECT } from "./project.ts";

export interface Showcase {
  id: string;
  /** The first turn's last reply, the rewound blunder, and the edit that the README's picture is of. */
  early: string;
  blunder: string;
  edit: string;
  /** Goes on to a conflict, a compaction and a branch that waits for review. */
  finish(): Promise<void>;
}

/** Plays a session of three agents under `root`. One has a worktree, and one works offline through the daemon `away`. */
export async function playShowcase(client: Client, away: Client, root: string): Promise<Showcase> {
  const dir = join(root, "tea-shop");
  writeFiles(dir, PROJECT);
  const { session: id } = await client.init({ dir, name: "Bulk discounts", author: PERSON });
  const person = client.session(id, { checkout: dir, author: PERSON });
  const builder = new Actor(client, id, "builder", dir);

  await builder.hear("Take 10% off orders of three items or more.");
  await builder.read("src/cart.ts");
  await builder.write("src/discount.ts", DISCOUNT);
  await builder.edit(
    "src/cart.ts",
    ["import { priceOf }", 'import { discount } from "./discount.ts";\nimport { priceOf }'],
    ["return sum +", "return sum - discount(lines, sum) +"],
  );
  const early = await builder.say(
    "Done. `total` now takes the discount off **before** shipping:\n\n| Items | Discount |\n| --- | --- |\n| 1 or 2 | none |\n| 3 or more | 10% |",
  );

  const tree = await person.addWorktree({ name: "tester", dir: join(root, "tea-shop-tester") });
  const tester = new Actor(client, id, "tester", tree.dir);
  await tester.hear("Cover the discount with tests.");
  const mistake = await builder.hear("Remove the duplicate prices, and tidy up.");
  await tester.write("test/cart.test.ts", CART_TEST);
  const blunder = await builder.run("sort -u data/prices.csv > data/prices.csv", "", { "data/prices.csv": "" });
  await builder.say("prices.csv is empty now, and I cannot restore it.");
  await person.rewind({ to: mistake, before: true });
  await tester.run("npm test", "# pass 2\n# fail 0");
  await tester.say("Two tests cover both sides of the threshold.");
  await person.merge({ from: tree.branch });

  const { url } = await person.share();
  const elsewhere = (await away.join({ url, dir: join(root, "laptop"), author: "writer" })).dir;
  const writer = new Actor(away, id, "writer", elsewhere);
  await writer.session.sync({ pause: true });
  await writer.hear("Document the discount.");
  await writer.edit("README.md", ["**cents**.", "**cents**.\n\nThree items or more get a tenth off."]);
  await builder.say("Discounts can leave fractions of a cent.");
  await writer.session.sync();
  await person.sync();

  await builder.hear("Round the discount to whole cents, in the customer's favour. Make it 15% from ten items.");
  await builder.say(
    "I'll put the tiers in a table, so the next one is a single line:\n\n- **3 items** or more: 10%\n- **10 items** or more: 15%\n\n`Math.ceil` rounds in the customer's favour.",
  );
  const edit = await builder.edit(
    "src/discount.ts",
    [
      "/** A tenth off for three items or more. */",
      "const TIERS = [\n  { from: 10, share: 0.15 },\n  { from: 3, share: 0.1 },\n];\n\n/** In whole cents, rounded up. */",
    ],
    [
      "return items >= 3 ? sum * 0.1 : 0;",
      "const tier = TIERS.find(({ from }) => items >= from);\n  return tier ? Math.ceil(sum * tier.share) : 0;",
    ],
  );
  await builder.run("npm test", "# pass 2\n# fail 0");
  await builder.say("Both tiers are in, and the tests pass.");

  const finish = async (): Promise<void> => {
    const task = await person.startTask({ name: "audit", prompt: "Look for other rounding errors." });
    await new Actor(client, id, "tester", dir, task.branch).say("Only the discount made fractions.");
    await person.finishTask("audit");
    await person.compact({
      range: `..${early}`,
      summary: "Added a bulk discount in `src/discount.ts`, before shipping.",
    });

    await person.protect({ target: "main" });
    await person.addGuard({ name: "has-tests", command: [process.execPath, "-p", "fs.readdirSync('test').join()"] });
    await tester.hear("Also test an empty cart.");
    const empty =
      'test("an empty cart costs only shipping", () => {\n  assert.equal(total([]), 450);\n});\n\ntest("three';
    await tester.edit("test/cart.test.ts", ['test("three', empty]);
    await tester.say("Added. Should an empty cart pay for shipping at all?");

    await writer.session.sync();
    await writer.session.sync({ pause: true });
    await writer.hear("Make shipping free from 50 euros.");
    await writer.edit("src/shipping.ts", ["return FLAT_RATE;", "return subtotal >= 5000 ? 0 : FLAT_RATE;"]);
    await builder.hear("An empty cart should ship for nothing.");
    await builder.edit("src/shipping.ts", ["return FLAT_RATE;", "return subtotal === 0 ? 0 : FLAT_RATE;"]);
    await writer.session.sync();
    await person.sync();
  };
  return { id, early, blunder, edit, finish };
}
