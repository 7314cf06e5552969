import { existsSync } from "node:fs";
import { join } from "node:path";
import { RespoolError } from "@respool/client";
import { expect, test } from "vitest";
import { read, write } from "../support/files.ts";
import { Random } from "../support/random.ts";
import { fakeSecrets, noise } from "../support/secrets.ts";
import { guest, host, machine } from "../sync/machines.ts";
import { agree } from "./agree.ts";
import { tracesIn } from "./traces.ts";

const homes = [machine(), machine(), machine()] as const;
const SEEDS = Number(process.env.SEEDS ?? 6);
const PATHS = ["a.js", "b.js", "dir/c.js", ".env"];
/** What a user may be told in the course of such work. */
const REFUSALS = ["NOT_FOUND", "NOTHING_TO_UNDO", "IN_THE_WAY", "NO_CONFLICT", "BAD_REQUEST"];

test.each(Array.from({ length: SEEDS }, (_, seed) => seed))(
  "three homes in a line edit, copy, rewind and purge offline, agree, and get none of each other's secrets (seed %i)",
  async (seed) => {
    const random = new Random(seed);
    const plain = (path: string) => Array.from({ length: 9 }, (_, line) => `${path} ${seed} ${line}\n`).join("");
    const a = await host(homes[0], { "a.js": plain("a"), "b.js": plain("b") });
    const b = await guest(homes[1], a.invite);
    const c = await guest(homes[2], await b.session.share(), {}, "cy");
    const all = [a, b, c].map((checkout) => ({ ...checkout, secrets: [] as string[], points: [a.head] }));

    for (let round = 0; round < 4; round++) {
      for (const { session } of all) if (random.int(3) > 0) await session.sync({ pause: true });
      for (let step = 0; step < 9; step++) {
        const { session, dir, secrets, points } = random.pick(all);
        const [path, other, name] = [random.pick(PATHS), random.pick(PATHS), `${seed} ${round} ${step}`];
        const text = existsSync(join(dir, path)) ? read(dir, path) : plain(path);
        const withLine = (line: string) => {
          const lines = text.split("\n");
          return lines.with(random.int(lines.length - 1), line).join("\n");
        };
        const actions = [
          () => write(dir, { [path]: withLine(`edit ${name}`) }),
          () => write(dir, { [path]: withLine(`edit ${name}`) }),
          () => {
            secrets.push(path === ".env" ? noise(name, 30) : fakeSecrets(name)["github-token"]);
            write(dir, { [path]: withLine(`x ${secrets.at(-1)}`) });
          },
          () => write(dir, { [other]: text }),
          () => write(dir, { [path]: null, [other]: text }),
          () => session.rewind({ to: random.pick(points), others: "exact" }),
          () => session.undo(),
          () => session.resolve({ path, take: 1 + random.int(2) }),
          () => random.int(3) === 0 && session.purge({ path }),
        ];
        try {
          await random.pick(actions)();
        } catch (error) {
          if (!(error instanceof RespoolError && REFUSALS.includes(error.code))) throw error;
        }
        points.push((await session.checkpoint()).op);
      }
      await agree(...all);
    }

    for (const { home, client, secrets } of all) {
      const others = all.flatMap((other) => (other.secrets === secrets ? [] : other.secrets));
      expect(tracesIn(home, others)).toEqual([]);
      expect((await client.gc()).problems).toEqual([]);
      expect((await client.verify({ rebuild: seed % 2 === 1 })).problems).toEqual([]);
    }
  },
);
