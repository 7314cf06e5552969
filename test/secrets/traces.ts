import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { Store } from "@respool/store";
import { tempDir } from "../support/files.ts";
import type { TestHome } from "../support/home.ts";

/** Where any of `texts` stands in a home: in the raw bytes of a file, or in an object once it is decoded. */
export function tracesIn({ home }: TestHome, texts: string[]) {
  const copy = join(tempDir(), "home");
  cpSync(home, copy, { recursive: true, filter: (path) => !path.includes("cookies") });
  const has = (bytes: Buffer) => texts.some((text) => bytes.includes(text));
  const files = readdirSync(copy, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
  const traces = files.filter((file) => has(readFileSync(file))).map((file) => relative(copy, file));
  const store = new Store(join(copy, "store.db"));
  for (const hash of store.objects.hashes()) {
    const { content } = store.objects.sound(hash);
    if (content && has(content)) traces.push(`object ${hash}`);
  }
  store.close();
  return traces;
}
