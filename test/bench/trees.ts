import { copyFileSync, mkdirSync, readdirSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Random } from "../support/random.ts";
import type { Target } from "./row.ts";

/** Files to run the benchmark on. It only ever works on copies. */
export interface Tree {
  name: string;
  /** How many regular files a copy has. */
  files: number;
  /** Fills an empty folder, the same way each time. */
  writeTo(dir: string): void;
}

/** The numbers of files at which the targets are set: those of Linux 6.1's `tools/perf`, and of all its source. */
const TARGET_SIZES = { small: 1655, large: 78_613 };

/** The targets for a tree, if it has about as many files as one that they are set for. */
export function targetsFor({ files }: Tree, targets: { small?: Target[]; large?: Target[] }): Target[] | undefined {
  const size = (["small", "large"] as const).find((size) => Math.abs(files / TARGET_SIZES[size] - 1) < 0.05);
  return size && targets[size];
}

export const NO_TREE: Tree = { name: "With no tree", files: 0, writeTo: () => {} };

/** Respool leaves these out and shadow git would not, or would see a submodule. Without them both store the same. */
const NOT_COPIED = new Set([".git", ".jj", ".hg", "node_modules"]);

export function folderTree(source: string): Tree {
  return { name: basename(source), files: countFiles(source), writeTo: (dir) => copyFolder(source, dir, dirname(dir)) };
}

function countFiles(dir: string): number {
  return readdirSync(dir, { withFileTypes: true })
    .filter(({ name }) => !NOT_COPIED.has(name))
    .reduce(
      (sum, entry) => sum + (entry.isDirectory() ? countFiles(join(dir, entry.name)) : Number(entry.isFile())),
      0,
    );
}

/** `scratch` holds the copies, and is passed over in case it lies in the folder. */
function copyFolder(from: string, to: string, scratch: string): void {
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (NOT_COPIED.has(entry.name) || source === scratch) continue;
    if (entry.isFile()) copyFileSync(source, target);
    else if (entry.isSymbolicLink()) symlinkSync(readlinkSync(source), target);
    else if (entry.isDirectory()) {
      mkdirSync(target);
      copyFolder(source, target, scratch);
    }
  }
}

/** Seeded files of source-like text, 20 to a folder. */
export function generatedTree(files: number): Tree {
  return {
    name: "A generated tree",
    files,
    writeTo(dir) {
      const random = new Random(1);
      const line = (): string => `const value${random.int(1000)} = step${random.int(100)}(${random.int(100_000)});\n`;
      for (let file = 0; file < files; file++) {
        const folder = join(dir, `package${Math.floor(file / 400)}`, `part${Math.floor(file / 20) % 20}`);
        mkdirSync(folder, { recursive: true });
        writeFileSync(join(folder, `file${file}.js`), Array.from({ length: 10 + random.int(400) }, line).join(""));
      }
    },
  };
}
