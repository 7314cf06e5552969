import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export interface Edit {
  path: string;
  old: string;
  new: string;
}

/** Changes a file on disk, as an agent's edit tool does. */
export function applyEdit(dir: string, edit: Edit): void {
  const path = join(dir, edit.path);
  writeFileSync(path, readFileSync(path, "utf8").replace(edit.old, edit.new));
}

/** The project that the demo's agent works on. */
export const SHOP: Record<string, string> = {
  "prices.csv": "tea,400\nmug,900\nkettle,3200\ntea,400\n",
  "prices.csv.bak": "tea,400\nmug,900\nkettle,3200\n",
  "cart.mjs": `import { readFileSync } from "node:fs";

const rows = readFileSync("prices.csv", "utf8").trim().split("\\n");
const prices = Object.fromEntries(rows.map((row) => row.split(",")));

export function total(items) {
  const sum = items.reduce((cents, item) => cents + Number(prices[item]), 0);
  return sum;
}
`,
  "test.mjs": `import { total } from "./cart.mjs";

const got = total(["tea", "tea", "tea"]);
console.log(got === 1080 ? "ok: three teas cost 1080" : \`FAILED: three teas cost \${got}, not 1080\`);
process.exitCode = got === 1080 ? 0 : 1;
`,
};

/** The agent's good work. */
export const DISCOUNT = { path: "cart.mjs", old: "return sum;", new: "return items.length >= 3 ? sum * 0.9 : sum;" };

export const TEST = ["node", "test.mjs"];

/** The agent's blunder: the shell empties the file before `sort` reads it, and then the backup goes too. */
export const TIDY =
  process.platform === "win32"
    ? ["cmd", "/c", "sort prices.csv > prices.csv & del *.bak"]
    : ["sh", "-c", "sort -u prices.csv > prices.csv; rm *.bak"];
