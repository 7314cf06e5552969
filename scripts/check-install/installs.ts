import assert from "node:assert/strict";
import { copyFileSync, lstatSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { textOf } from "../lib/output.ts";
import { npm, ROOT } from "../lib/programs.mjs";
import type { Scratch } from "../lib/scratch.ts";
import { userEnvironment } from "./user.ts";

type Run = (command: string[]) => string;

/** Installs into a new project, then runs the demo and a typed program that uses the SDK. */
export function checkProjectInstall(scratch: Scratch, source: string): void {
  const { cwd, run } = newUser(scratch);
  writeFileSync(join(cwd, "package.json"), JSON.stringify({ private: true, type: "module" }));
  run(npm("install", source));

  copyFileSync(new URL("consumer.ts.txt", import.meta.url), join(cwd, "consumer.ts"));
  const flags = ["--strict", "--module", "nodenext", "--target", "es2023"];
  run([process.execPath, join(ROOT, "node_modules/typescript/bin/tsc"), ...flags, "consumer.ts"]);
  assert.equal(run([process.execPath, "consumer.js"]), "kept");

  checkDemo(run, join(cwd, "node_modules/.bin/respool"));
}

/** Installs with `--global` under a temporary prefix, then runs the demo. */
export function checkGlobalInstall(scratch: Scratch, source: string): void {
  const { env, run } = newUser(scratch);
  run(npm("install", "--global", source));
  const installed = lstatSync(join(run(npm("root", "--global")), "respool"));
  assert.ok(installed.isDirectory(), "The package is a link to npm's temporary clone, not a copy.");
  checkDemo(run, join(env.npm_config_prefix ?? "", "bin/respool"));
}

function checkDemo(run: Run, respool: string): void {
  const printed = run([respool, "demo"]);
  assert.match(printed, /Rewound/);
  const script = new URL("main.js", printed.split("\n").at(-1)).href;
  assert.equal(run([process.execPath, "-e", "fetch(process.argv[1]).then((r) => console.log(r.ok))", script]), "true");
  assert.equal(JSON.parse(run([respool, "verify", "--json"])).ok, true);
  assert.ok(JSON.parse(run([respool, "stop", "--json"])).pid, "The demo left no daemon running.");
}

function newUser(scratch: Scratch): { cwd: string; env: NodeJS.ProcessEnv; run: Run } {
  const options = { cwd: scratch.folder("project"), env: userEnvironment(scratch) };
  return { ...options, run: (command) => textOf(command, options) };
}
