import { existsSync, realpathSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defaultHome } from "@respool/client/home";
import { shellLine } from "@respool/model/shell-line";
import { bold, cyan, dim, type Text } from "../terminal/text.ts";
import type { Suggestion } from "./scene.ts";

const CLOSING: Suggestion[] = [
  { purpose: "record a folder of your own: run this in it", args: ["init"] },
  { purpose: "stop the daemon", args: ["stop"] },
];

/** What to try next. Each command works by itself, in any folder and in a new shell. */
export function suggestionLines(suggestions: readonly Suggestion[], url: string): Text[] {
  const program = programLine();
  return [
    bold("Try next"),
    "",
    ...[...suggestions, ...CLOSING].flatMap(({ purpose, args }) => [
      dim(`  # ${purpose}`),
      cyan(`  ${program} ${shellLine(args)}`),
    ]),
    "",
    `The daemon keeps running in the background, at ${url}.`,
  ];
}

function programLine(): string {
  const script = realpathSync(process.argv[1] ?? "");
  const program = isOnPath(script) ? "respool" : shellLine(["node", script]);
  const setsHome = process.env.RESPOOL_HOME && process.platform !== "win32";
  return setsHome ? `RESPOOL_HOME=${shellLine([defaultHome()])} ${program}` : program;
}

/** Whether `respool` in the reader's shell is this script. The folders that npm adds for one run do not count. */
function isOnPath(script: string): boolean {
  const found = (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => folder !== "" && !folder.endsWith(join("node_modules", ".bin")))
    .map((folder) => join(folder, "respool"))
    .find((path) => existsSync(path));
  return found !== undefined && realpathSync(found) === script;
}
