// Checks that the package installs and works outside the checkout, in each way that the README offers.
import { join } from "node:path";
import { messageOf } from "@respool/model/errors";
import { textOf } from "../lib/output.ts";
import { ROOT } from "../lib/programs.mjs";
import { Scratch } from "../lib/scratch.ts";
import { checkGlobalInstall, checkProjectInstall } from "./installs.ts";
import { makeSources } from "./sources.ts";

const scratch = new Scratch("install");
const { tarball, gitUrl } = makeSources(scratch);

const checks: Record<string, () => unknown> = {
  "the tarball passes publint": () => textOf([join(ROOT, "node_modules/.bin/publint"), "run", tarball, "--strict"]),
  "the tarball installs into a project": () => checkProjectInstall(scratch, tarball),
  "the tarball installs globally": () => checkGlobalInstall(scratch, tarball),
  "the git URL installs into a project": () => checkProjectInstall(scratch, gitUrl),
  "the git URL installs globally": () => checkGlobalInstall(scratch, gitUrl),
};

for (const [name, check] of Object.entries(checks)) {
  const start = performance.now();
  try {
    check();
    console.log(`ok      ${name} (${Math.round((performance.now() - start) / 1000)} s)`);
  } catch (error) {
    console.log(`FAILED  ${name}\n${messageOf(error)}`);
    process.exitCode = 1;
  }
}
