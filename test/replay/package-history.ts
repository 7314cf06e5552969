import { join } from "node:path";
import { textOf } from "../../scripts/lib/output.ts";
import { npm } from "../../scripts/lib/programs.mjs";
import type { Scratch } from "../../scripts/lib/scratch.ts";
import { type History, untar } from "./history.ts";

interface Packed {
  version: string;
  filename: string;
}

/** The last `most` releases of an npm package, without pre-releases. Nothing in them is run. */
export function packageHistory(name: string, most: number, scratch: Scratch): History {
  const cwd = scratch.folder("tarballs");
  const json = (...args: string[]): unknown => JSON.parse(textOf(npm(...args, "--json"), { cwd }));
  const versions = ([json("view", name, "versions")].flat() as string[])
    .filter((version) => /^[\d.]+$/.test(version))
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }))
    .slice(-most);
  if (versions.length === 0) throw new Error(`${name} has no releases.`);
  const packed = json("pack", "--ignore-scripts", ...versions.map((version) => `${name}@${version}`)) as Packed[];
  return {
    name: `${name} ${versions[0]} to ${versions.at(-1)}`,
    steps: packed.map(({ version, filename }) => ({
      label: version,
      message: `Release ${name} ${version}`,
      extract: (dir) => untar(join(cwd, filename), dir, "--strip-components=1"),
    })),
  };
}
