import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import { expect, test } from "vitest";
import { MIGRATIONS } from "../../apps/hub/src/storage/migrations.ts";
import { startHub } from "../hub/team.ts";
import { tempDir, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { HUBS, hubContents, hubFolder } from "./hubs.ts";

const FORMATS = MIGRATIONS.map((_, at) => at + 1);

test("a hub's database of each format is kept", () => {
  expect(readdirSync(HUBS).sort(), "Run `npm run keep:hub`").toEqual(
    FORMATS.map((format) => `format-${format}`).sort(),
  );
});

test.each(FORMATS)("a hub's database of format %i opens, and gives every point of its session", async (format) => {
  const [home, kept] = [tempDir(), (name: string) => readFileSync(join(hubFolder(format), name))];
  write(home, { "hub/hub.db": brotliDecompressSync(kept("hub.db.br")) });
  expect(await hubContents(await startHub({ home }), new TestHome())).toEqual(JSON.parse(`${kept("contents.json")}`));
});
