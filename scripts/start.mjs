// `npm start` plays the demo, and `npm start -- <dir>` starts recording that folder. Options after either pass through.
import { join, resolve } from "node:path";
import { ROOT, runOrExit } from "./lib/programs.mjs";

const CLI = join(ROOT, "dist/cli.cjs");
/** npm runs scripts in the package's folder, and keeps the user's in `INIT_CWD`. */
const cwd = process.env.INIT_CWD ?? process.cwd();
const args = process.argv.slice(2);
const dir = args[0]?.startsWith("-") ? undefined : args[0];

runOrExit([process.execPath, CLI, dir === undefined ? "demo" : "init", ...args], { cwd, stdio: "inherit" });
if (dir !== undefined && !args.includes("--json") && !args.includes("--help")) printNextSteps(resolve(cwd, dir));

/**
 * Each command works by itself, in any folder and in a new shell.
 * @param {string} folder
 */
function printNextSteps(folder) {
  const home = process.platform === "win32" ? undefined : process.env.RESPOOL_HOME;
  const program = `${home ? `RESPOOL_HOME=${quoted(resolve(cwd, home))} ` : ""}node ${quoted(CLI)}`;
  const here = `${program} -C ${quoted(folder)}`;
  console.log(`
Try next

  # add a message: it pins the files as they are
  ${here} append --role user "Before my changes"
  # edit some files, then see what changed
  ${here} status
  # take chat and files back to that message; \`undo\` reverses it
  ${here} rewind HEAD~0
  # stop the daemon
  ${program} stop

The daemon keeps running in the background. To have \`respool\` on your PATH, run \`npm link\` in ${resolve(ROOT)}.
`);
  runOrExit([process.execPath, CLI, "-C", folder, "ui", "--no-open"], { cwd, stdio: "inherit" });
}

/**
 * @param {string} word
 * @returns {string}
 */
function quoted(word) {
  if (process.platform === "win32") return `"${word}"`;
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
