import { cpSync } from "node:fs";
import { STORE_FORMAT } from "@respool/store";
import { TestHome } from "../support/home.ts";
import { contentsOf } from "./contents.ts";
import { recordEveryKind } from "./every-kind.ts";
import { KEPT_FORMATS, keepStore, storeFolder } from "./stores.ts";

if (KEPT_FORMATS.includes(STORE_FORMAT))
  throw new Error(`${storeFolder(STORE_FORMAT)} exists. Delete it only if that format was never released.`);

const cleanUps: (() => unknown)[] = [];
const newHome = () => new TestHome(undefined, (cleanUp) => void cleanUps.unshift(cleanUp));
try {
  const [home, reader] = [newHome(), newHome()];
  await recordEveryKind(home, newHome());
  await home.kill();
  cpSync(home.home, reader.home, { recursive: true });
  keepStore(home, STORE_FORMAT, await contentsOf(await reader.connect()));
  console.log(`Wrote ${storeFolder(STORE_FORMAT)}.`);
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
}
