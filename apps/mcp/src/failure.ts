import type { ErrorCode, Failure } from "@respool/client";
import { toRespoolError } from "@respool/model/errors";
import { clipped } from "./bounds.ts";
import { AMBIGUOUS_HINT } from "./caller.ts";
import { INPUT_HINT } from "./inputs.ts";
import { TOOLS } from "./tools/index.ts";

const MESSAGE_LENGTH = 2000;

/** For failures whose own hint names a flag or a choice that no tool has. */
const HINTS: Partial<Record<ErrorCode, string>> = {
  NO_CHECKOUT:
    "Run `respool init` in a shell, in the project's folder, and call again. If this is not that folder, ask the " +
    "user to start the server as `respool -C <folder> mcp`.",
  AMBIGUOUS_SESSION: AMBIGUOUS_HINT,
  AMBIGUOUS_CHECKOUT: "Ask the user to start the server in one of them, as `respool -C <folder> mcp`.",
  UNKNOWN_SESSION: "Ask the user to correct the server's `--session` or RESPOOL_SESSION.",
  UNCAPTURED_FILES:
    "Nothing was deleted. Only the user can delete what is not captured, with `respool worktree remove --force`.",
  UNSAFE_FOLDER: "Ask the user to name another folder, with `respool worktree add <name> <dir>`.",
  OTHERS_WORK:
    'Nothing was changed. Choose a later point, or set `only` to "chat" to leave the files alone. Only the user ' +
    "can take back another's work, with `respool rewind --exact`.",
  NOT_APPROVED: "Nothing was changed. Ask the user to review and approve the branch. Do not approve it yourself.",
  GIT_MOVED:
    'Nothing was changed. Switch git back first, or set `only` to "chat". Only the user can overrule this, with ' +
    "`respool rewind --exact`.",
};

export function failureOf(thrown: unknown): Failure {
  const { code, message, hint } = toRespoolError(thrown);
  return { code, message: clipped(message, MESSAGE_LENGTH), hint: HINTS[code] ?? namingTools(hint) };
}

/** Rewords the daemon's advice for a model: `respool log --all` becomes the `log` tool with `all`. Other commands stay. */
function namingTools(hint: string): string {
  if (hint.includes("/openapi.json")) return INPUT_HINT;
  const reworded = hint.replace(/`respool (\w+)([^`]*)`/g, (command, name: string, rest: string) => {
    if (!Object.hasOwn(TOOLS, name)) return command;
    const given = rest.replace(/--/g, "").trim();
    return `the \`${name}\` tool${given && ` with \`${given}\``}`;
  });
  return reworded.replace(/`--(\w+)`/g, "`$1`").replace(/(^|\. )the `/g, "$1The `");
}
