import type { Stats } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { GitState } from "@respool/model";
import { sameReading } from "../capture/read-entry.ts";
import { isSettled } from "../capture/stat-cache.ts";
import { lstatOrNull, readOrEmpty, stampOf, statOrNull } from "../disk.ts";
import { configPath, readConfig, userConfigFiles, userGitFolder } from "./config.ts";
import { includesPath, readTrackedPaths } from "./tracked-paths.ts";

/** The little that capture needs to know of a git repository. It only ever reads, and needs no git. */
export class Repository {
  /** The top of its working tree. */
  readonly dir: string;
  /** The files that hold its exclude rules, weakest first. */
  readonly excludeFiles: string[];
  /** The config files that may name them. */
  readonly configFiles: string[];
  readonly #gitDir: string;
  /** Where refs are kept. In a linked worktree it is not the git directory. */
  readonly #commonDir: string;
  readonly #hashBytes: number;
  /** Each path that was asked about, with the answer, so that a new index only revisits what it changes. */
  readonly #answers = new Map<string, boolean>();
  /** HEAD and refs, each as it was read at a settled stat. */
  readonly #lines = new Map<string, { stats: Stats; line: string }>();
  #index: { stamp: string; paths: string[] } | undefined;
  #packed: { key: string; commit: string | null } | undefined;

  private constructor(dir: string, gitDir: string) {
    this.dir = dir;
    this.#gitDir = gitDir;
    this.#commonDir = resolve(gitDir, readLine(join(gitDir, "commondir")));
    this.configFiles = [...userConfigFiles(), join(this.#commonDir, "config")];
    const config = readConfig(this.configFiles);
    const excludes = config.get("core.excludesfile");
    this.excludeFiles = [
      excludes ? configPath(dir, excludes) : join(userGitFolder(), "ignore"),
      join(this.#commonDir, "info", "exclude"),
    ];
    this.#hashBytes = config.get("extensions.objectformat") === "sha256" ? 32 : 20;
  }

  /** The repository whose working tree starts at `dir`. In a submodule or a worktree, `.git` is a file that points to it. */
  static at(dir: string): Repository | null {
    const dotGit = join(dir, ".git");
    if (!lstatOrNull(dotGit)) return null;
    const pointer = /^gitdir: (.+)$/.exec(readLine(dotGit))?.[1];
    return new Repository(dir, pointer ? resolve(dir, pointer) : dotGit);
  }

  /** The nearest repository that holds `dir`. */
  static around(dir: string): Repository | null {
    return Repository.at(dir) ?? (dirname(dir) === dir ? null : Repository.around(dirname(dir)));
  }

  /** `branch` is null when HEAD is detached, and `commit` before the first one. */
  state(): GitState {
    const head = this.#line(`${this.#gitDir}/HEAD`);
    const ref = /^ref: (.+)$/.exec(head)?.[1];
    if (ref === undefined) return { branch: null, commit: head || null };
    return {
      branch: ref.replace(/^refs\/heads\//, ""),
      commit: this.#line(`${this.#commonDir}/${ref}`) || this.#packedRef(ref),
    };
  }

  /** Whether git tracks `path`, which is relative to `dir`, or anything under it. */
  tracks(path: string): boolean {
    const file = join(this.#gitDir, "index");
    this.#index ??= { stamp: stampOf(file), paths: readTrackedPaths(file, this.#hashBytes) };
    const answer = includesPath(this.#index.paths, path);
    this.#answers.set(path, answer);
    return answer;
  }

  /** The paths for which `tracks` would now answer differently. */
  retracked(): string[] {
    if (!this.#index || this.#index.stamp === stampOf(join(this.#gitDir, "index"))) return [];
    this.#index = undefined;
    return [...this.#answers].filter(([path, answer]) => this.tracks(path) !== answer).map(([path]) => path);
  }

  /** Every capture asks, so a file that has not changed costs one stat. */
  #line(file: string): string {
    const [now, stats, last] = [Date.now(), statOrNull(file), this.#lines.get(file)];
    if (!stats) return "";
    if (last && sameReading(last.stats, stats)) return last.line;
    const line = readLine(file);
    if (isSettled(stats, now)) this.#lines.set(file, { stats, line });
    return line;
  }

  #packedRef(ref: string): string | null {
    const file = join(this.#commonDir, "packed-refs");
    const key = `${ref} ${stampOf(file)}`;
    if (this.#packed?.key !== key) {
      const line = readOrEmpty(file)
        .toString()
        .split("\n")
        .find((packed) => packed.endsWith(` ${ref}`));
      this.#packed = { key, commit: line?.split(" ")[0] ?? null };
    }
    return this.#packed.commit;
  }
}

function readLine(file: string): string {
  return readOrEmpty(file).toString().trim();
}
