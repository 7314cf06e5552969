import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { OWN_FILE } from "../install/own-file.ts";
import type { Integration, Place } from "../integration.ts";

export const openCode: Integration = {
  title: "OpenCode",
  settings: (place) => [{ file: join(settingsFolder(place), "plugins/respool.js"), text: loaderFor(place) }],
  advice: "Restart OpenCode if it is running. With --pure it loads no plugin, and nothing is recorded.",
  // Its sessions are in one database, for all folders.
  lastRun: () => undefined,
  checks: ({ env, global }) =>
    ["OPENCODE_PURE", ...(global ? [] : ["OPENCODE_DISABLE_PROJECT_CONFIG"])]
      .filter((name) => /^(1|true)$/i.test(env[name] ?? ""))
      .map((name) => ({
        name: "opencode plugins",
        status: "failed",
        detail: `${name} is set, so OpenCode does not load Respool's plugin.`,
        hint: `Unset ${name}.`,
      })),
  resume: async (exported, place) => (await import("./resume.ts")).resumeSession(exported, place),
};

function settingsFolder({ global, dir, env, userHome }: Place): string {
  if (!global) return join(dir, ".opencode");
  return resolve(dir, env.OPENCODE_CONFIG_DIR || join(env.XDG_CONFIG_HOME || join(userHome, ".config"), "opencode"));
}

function loaderFor({ dist, home, node }: Place): string {
  return `${OWN_FILE}
export async function Respool(host) {
  try {
    const { plugin } = await import(${JSON.stringify(pathToFileURL(join(dist, "opencode.js")).href)});
    return plugin(host, ${JSON.stringify({ home, node })});
  } catch (error) {
    console.error(\`Respool is not recording: \${error.message} Run \\\`respool install opencode\\\` again.\`);
    return {};
  }
}
`;
}
