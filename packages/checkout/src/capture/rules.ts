import { basename, dirname, join, relative, sep } from "node:path";
import { readUnfollowed } from "../disk.ts";
import { Repository } from "../git/repository.ts";
import { RuleFile } from "./rule-file.ts";

const GIT_RULES = ".gitignore";
const OWN_RULES = ".respoolignore";

/** By folder: where `respool install` puts an agent's hooks. A rewind must not take them out, nor a peer receive them. */
export const AGENT_SETTINGS = new Map([
  [".claude", "settings.local.json"],
  [".codex", "hooks.json"],
  [".gemini", "settings.json"],
  [".opencode/plugins", "respool.js"],
  [".pi", "settings.json"],
]);

/** Whether a change to this name can change what is ignored beside and below it. */
export function shapesRules(name: string): boolean {
  return name === GIT_RULES || name === OWN_RULES || name === ".git";
}

/** `included` is `captured` by the user's explicit word, which also lifts a hold. */
export type Verdict = "captured" | "included" | "ignored";

/** Who left a path out. What git leaves out is still captured if git tracks it. */
type Exclusion = "git" | "respool" | null;

/** What a folder takes over from the folders above it. Rule files are listed innermost first. */
export interface Inherited {
  git: RuleFile[];
  own: RuleFile[];
  repository: Repository | null;
  /** The path from the repository's top to this folder, ending in `/` unless it is empty. */
  lead: string;
  /** Set in an ignored folder that is entered only for the sake of its exceptions. */
  excluded: Exclusion;
}

const NOTHING: Inherited = { git: [], own: [], repository: null, lead: "", excluded: null };

/** Decides which of one folder's names are captured. */
export class Rules {
  /** The repository whose working tree starts here. */
  readonly started: Repository | null;
  /** Differs whenever the folder's own rule files do. */
  readonly fingerprint: string;
  readonly #scope: Inherited;
  readonly #agentSettings: string | undefined;

  /** `has` says which names the folder holds, to spare looking for the others. */
  constructor(dir: string, above: Inherited, has: (name: string) => boolean = () => true) {
    const read = (name: string): string => (has(name) ? readUnfollowed(join(dir, name)).toString() : "");
    const [git, own] = [read(GIT_RULES), read(OWN_RULES)];
    this.#agentSettings = dir.includes(`${sep}.`) ? agentSettingsIn(dir) : undefined;
    this.started = has(".git") ? Repository.at(dir) : null;
    if (git === "" && own === "" && !this.started) {
      this.fingerprint = "";
      this.#scope = above;
      return;
    }
    this.fingerprint = JSON.stringify([git, own, this.started !== null]);
    // A nested repository answers to its own git rules, and not to those around it.
    const scope = this.started
      ? { ...above, git: excludesOf(this.started), repository: this.started, lead: "" }
      : above;
    const excluded = this.started && scope.excluded === "git" ? null : scope.excluded;
    this.#scope = {
      ...scope,
      excluded,
      git: [...RuleFile.parse(git), ...scope.git],
      own: [...RuleFile.parse(own), ...scope.own],
    };
  }

  /**
   * What a checkout inherits from a repository around it.
   * A checkout that the repository ignores as a whole inherits nothing, or nothing would be captured.
   */
  static above(dir: string, repository: Repository | null): Inherited {
    if (!repository || repository.dir === dir) return NOTHING;
    let inherited: Inherited = { ...NOTHING, git: excludesOf(repository), repository };
    let at = repository.dir;
    for (const name of relative(at, dir).split(sep)) {
      repository.source(join(at, GIT_RULES));
      inherited = new Rules(at, inherited, (file) => file === GIT_RULES).enter(name);
      at = join(at, name);
    }
    return inherited.excluded ? NOTHING : inherited;
  }

  /** `isTracked` makes the name count as one that git tracks. */
  verdict(name: string, isFolder: boolean, isTracked = false): Verdict {
    const own = firstVerdict(this.#scope.own, name, isFolder);
    if (own === false) return "included";
    const exclusion = this.#exclusion(own, name, isFolder);
    if (exclusion === null) return "captured";
    if (isFolder && this.#scope.own.some((file) => file.reachesInto(name))) return "captured";
    if (exclusion !== "git") return "ignored";
    return isTracked || this.#scope.repository?.tracks(this.#scope.lead + name) ? "captured" : "ignored";
  }

  enter(name: string): Inherited {
    const { git, own, repository, lead } = this.#scope;
    return {
      git: git.map((file) => file.enter(name)),
      own: own.map((file) => file.enter(name)),
      repository,
      lead: `${lead}${name}/`,
      excluded: this.#exclusion(firstVerdict(own, name, true), name, true),
    };
  }

  #exclusion(own: boolean | undefined, name: string, isFolder: boolean): Exclusion {
    if (own !== undefined) return own ? "respool" : null;
    if (name === "node_modules" || name === this.#agentSettings) return "respool";
    return this.#scope.excluded ?? (firstVerdict(this.#scope.git, name, isFolder) ? "git" : null);
  }
}

function agentSettingsIn(dir: string): string | undefined {
  return AGENT_SETTINGS.get(basename(dir)) ?? AGENT_SETTINGS.get(`${basename(dirname(dir))}/${basename(dir)}`);
}

function excludesOf(repository: Repository): RuleFile[] {
  return repository.excludeFiles.toReversed().flatMap((file) => RuleFile.parse(repository.source(file)));
}

function firstVerdict(files: readonly RuleFile[], name: string, isFolder: boolean): boolean | undefined {
  for (const file of files) {
    const verdict = file.verdict(name, isFolder);
    if (verdict !== undefined) return verdict;
  }
  return undefined;
}

/** The line of an ignore file that matches exactly this path. */
export function ruleFor(path: string): string {
  return `/${path.replace(/[\\*?[\]]| $/g, "\\$&").replace(/[\r\n]/g, "?")}`;
}
