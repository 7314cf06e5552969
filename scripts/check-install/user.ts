import { delimiter, join } from "node:path";
import type { Scratch } from "../lib/scratch.ts";

/**
 * The environment of a user outside the checkout, with a home, a global prefix and a temporary folder of their own.
 * The tools that `npm run` put on PATH are left out, as they would hide a missing dependency.
 */
export function userEnvironment(scratch: Scratch): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(RESPOOL_|NODE_PATH$|INIT_CWD$)/.test(name));
  const path = (process.env.PATH ?? "").split(delimiter).filter((dir) => !dir.endsWith(join("node_modules", ".bin")));
  return {
    ...Object.fromEntries(inherited),
    PATH: path.join(delimiter),
    RESPOOL_HOME: scratch.home(),
    TMPDIR: scratch.folder("tmp"),
    npm_config_prefix: scratch.folder("prefix"),
    npm_config_audit: "false",
  };
}
