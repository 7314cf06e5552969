import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync } from "node:zlib";
import { Database } from "@respool/store";
import { MIGRATIONS } from "../../apps/hub/src/storage/migrations.ts";
import { HUB_TOKEN, TestHub } from "../hub/servers/hub.ts";
import { write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { historyOf } from "./contents.ts";
import { recordEveryKind } from "./every-kind.ts";
import { hubContents, hubFolder } from "./hubs.ts";

const folder = hubFolder(MIGRATIONS.length);
if (existsSync(folder)) throw new Error(`${folder} exists. Delete it only if that format was never released.`);

const cleanUps: (() => unknown)[] = [];
const newHome = () => new TestHome(undefined, (cleanUp) => void cleanUps.unshift(cleanUp));
try {
  const [home, server, copy] = [newHome(), newHome(), newHome()];
  await recordEveryKind(home, newHome());
  const client = await home.connect();
  const { id = "" } = (await client.sessions()).sessions.find(({ name }) => name === "shop") ?? {};
  const session = client.session(id, { branch: "main" });
  const hub = await TestHub.create({ home: server.home });
  await session.share({ via: hub.url, hubToken: HUB_TOKEN, holdBack: true });
  await hub.stop("SIGTERM");
  const file = join(server.home, "hub/hub.db");
  const database = new Database(file);
  // A label has the machine's name.
  database.exec("UPDATE hub_invites SET label = NULL; VACUUM");
  database.close();

  cpSync(server.home, copy.home, { recursive: true });
  const contents = await hubContents(await TestHub.create({ home: copy.home }), newHome());
  assert.equal(contents.ops, (await historyOf(session)).ops);
  write(folder, {
    "hub.db.br": brotliCompressSync(readFileSync(file)),
    "contents.json": `${JSON.stringify(contents, null, 2)}\n`,
  });
  console.log(`Wrote ${folder}.`);
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
}
process.exit();
