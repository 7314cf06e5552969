import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";

const MAX_INCLUDE_DEPTH = 5;

export function userGitFolder(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git");
}

/** The user's own config files, in the order that git reads them. */
export function userConfigFiles(): string[] {
  const { GIT_CONFIG_GLOBAL } = process.env;
  return GIT_CONFIG_GLOBAL ? [GIT_CONFIG_GLOBAL] : [join(userGitFolder(), "config"), join(homedir(), ".gitconfig")];
}

/** Plain settings by `section.key` in lower case; the last one wins. `include` is followed, `includeIf` is not. */
export function readConfig(
  files: readonly string[],
  read: (file: string) => string,
  settings = new Map<string, string>(),
  depth = 0,
): Map<string, string> {
  for (const file of files) {
    let section = "";
    for (const line of read(file).split("\n")) {
      const [, header, key, quoted, bare] =
        /^\s*(?:\[([^\]]*)\])?\s*(?:([\w-]+)\s*=\s*(?:"([^"]*)"|([^#;]*)))?/.exec(line) ?? [];
      section = header ?? section;
      if (key === undefined) continue;
      const [name, value] = [`${section}.${key}`.toLowerCase(), quoted ?? bare?.trim() ?? ""];
      settings.set(name, value);
      if (name === "include.path" && depth < MAX_INCLUDE_DEPTH)
        readConfig([configPath(dirname(file), value)], read, settings, depth + 1);
    }
  }
  return settings;
}

export function configPath(base: string, value: string): string {
  return value.startsWith("~/") ? join(homedir(), value.slice(2)) : resolve(base, value);
}
