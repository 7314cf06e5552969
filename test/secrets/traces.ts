import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { Store } from "@respool/store";
import { tempDir } from "../support/files.ts";
import type { TestHome } from "../support/home.ts";

/** Where any of `texts` stands in a home: in the raw bytes of a file, or in an object once it is decoded. */
export function tracesIn({ home }: TestHome, texts: string[]) {
  const copy = join(tempDir(), "home");
  cpSync(home, copy, { recursive: true, filter: (path) => !path.includes("cookies") });
  const found = (place: string, bytes?: Buffer) =>
    texts.filter((text) => bytes?.includes(text)).map((text) => `${place}: ${text}`);
  const files = readdirSync(copy, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
  const traces = files.flatMap((file) => found(relative(copy, file), readFileSync(file)));
  const store = new Store(join(copy, "store.db"));
  for (const hash of store.objects.hashes()) traces.push(...found(`object ${hash}`, store.objects.sound(hash).content));
  store.close();
  return traces;
}
