import { dirname, join, resolve } from "node:path";
import type { GitState } from "@respool/model";
import { lstatOrNull, readOrEmpty } from "../disk.ts";
import { configPath, readConfig, userConfigFiles, userGitFolder } from "./config.ts";
import { ParsedFile } from "./parsed-file.ts";
import { includesPath, readTrackedPaths } from "./tracked-paths.ts";

/** The little that capture needs to know of a git repository. It only ever reads, and needs no git. */
export class Repository {
  /** The top of its working tree. */
  readonly dir: string;
  /** The files that hold its exclude rules, weakest first. */
  readonly excludeFiles: string[];
  readonly #gitDir: string;
  /** Where refs are kept. In a linked worktree it is not the git directory. */
  readonly #commonDir: string;
  /** Each path that was asked about, with the answer, so that a new index only revisits what it changes. */
  readonly #answers = new Map<string, boolean>();
  readonly #texts = new Map<string, ParsedFile<string>>();
  /** Each file that rules were made from, with the text that it had then. */
  readonly #sources = new Map<string, string>();
  readonly #index: ParsedFile<string[]>;
  /** The index that the answers came from. */
  #tracked: string[] | undefined;
  #packed: { ref: string; commit: ParsedFile<string | null> } | undefined;

  private constructor(dir: string, gitDir: string) {
    this.dir = dir;
    this.#gitDir = gitDir;
    this.#commonDir = resolve(gitDir, readLine(join(gitDir, "commondir")));
    const config = readConfig([...userConfigFiles(), join(this.#commonDir, "config")], (file) => this.source(file));
    const excludes = config.get("core.excludesfile");
    this.excludeFiles = [
      excludes ? configPath(dir, excludes) : join(userGitFolder(), "ignore"),
      join(this.#commonDir, "info", "exclude"),
    ];
    const hashBytes = config.get("extensions.objectformat") === "sha256" ? 32 : 20;
    this.#index = new ParsedFile(join(gitDir, "index"), (file) => readTrackedPaths(file, hashBytes));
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
    const head = this.#text(`${this.#gitDir}/HEAD`).trim();
    const ref = /^ref: (.+)$/.exec(head)?.[1];
    if (ref === undefined) return { branch: null, commit: head || null };
    return {
      branch: ref.replace(/^refs\/heads\//, ""),
      commit: this.#text(`${this.#commonDir}/${ref}`).trim() || this.#packedRef(ref),
    };
  }

  /** The text of a file that decides what is ignored. `sourcesChanged` looks at it from then on. */
  source(file: string): string {
    const text = this.#sources.get(file) ?? this.#text(file);
    this.#sources.set(file, text);
    return text;
  }

  sourcesChanged(): boolean {
    for (const [file, text] of this.#sources) if (this.#text(file) !== text) return true;
    return false;
  }

  /** Whether git tracks `path`, which is relative to `dir`, or anything under it. */
  tracks(path: string): boolean {
    this.#tracked ??= this.#index.current();
    const answer = includesPath(this.#tracked, path);
    this.#answers.set(path, answer);
    return answer;
  }

  /** The paths for which `tracks` would now answer differently. */
  retracked(): string[] {
    const before = this.#tracked;
    this.#tracked &&= this.#index.current();
    if (this.#tracked === before) return [];
    return [...this.#answers].filter(([path, answer]) => this.tracks(path) !== answer).map(([path]) => path);
  }

  #text(file: string): string {
    const parsed = this.#texts.get(file) ?? new ParsedFile(file, readText);
    this.#texts.set(file, parsed);
    return parsed.current();
  }

  #packedRef(ref: string): string | null {
    const find = (file: string): string | null =>
      readText(file)
        .split("\n")
        .find((line) => line.endsWith(` ${ref}`))
        ?.split(" ")[0] ?? null;
    if (this.#packed?.ref !== ref)
      this.#packed = { ref, commit: new ParsedFile(join(this.#commonDir, "packed-refs"), find) };
    return this.#packed.commit.current();
  }
}

function readText(file: string): string {
  return readOrEmpty(file).toString();
}

function readLine(file: string): string {
  return readText(file).trim();
}
