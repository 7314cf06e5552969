import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { brotliCompressSync, brotliDecompressSync } from "node:zlib";
import { write } from "../support/files.ts";
import type { TestHome } from "../support/home.ts";
import type { Contents } from "./contents.ts";

const STORES = fileURLToPath(new URL("stores", import.meta.url));
const ARCHIVE = "shop.respool";

/** The formats of which a store is kept. */
export const KEPT_FORMATS = readdirSync(STORES).map((name) => Number(name.replace("format-", "")));

export const storeFolder = (format: number) => join(STORES, `format-${format}`);

/** Keeps the files of a home's store, each under Brotli, with what it holds and the archive made from it. */
export function keepStore(home: TestHome, format: number, contents: Contents) {
  const names = ["store.db", "store.db-wal", ...home.packs().map((name) => `packs/${name}`)];
  write(storeFolder(format), {
    ...Object.fromEntries(names.map((name) => [`${name}.br`, brotliCompressSync(readFileSync(join(home.home, name)))])),
    [ARCHIVE]: readFileSync(join(home.root, ARCHIVE)),
    "contents.json": `${JSON.stringify(contents, null, 2)}\n`,
  });
}

/** Puts the kept store of a format in the folder `home`. */
export function unpackStore(format: number, home: string) {
  const folder = storeFolder(format);
  for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" }))
    if (name.endsWith(".br"))
      write(home, { [name.slice(0, -3)]: brotliDecompressSync(readFileSync(join(folder, name))) });
  const contents: Contents = JSON.parse(readFileSync(join(folder, "contents.json"), "utf8"));
  return { contents, archive: join(folder, ARCHIVE) };
}
