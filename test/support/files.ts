import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** Registers a clean-up: `onTestFinished`, or `afterAll` for what a file's tests share. */
export type AtEnd = (cleanUp: () => void | Promise<void>) => void;

/** A new folder that goes when the test ends. Clean-ups run in reverse, so make it before whatever uses it. */
export function tempDir(atEnd: AtEnd = onTestFinished) {
  const dir = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "respool-test-")));
  atEnd(() => {
    try {
      fs.rmSync(dir, { recursive: true, force: true });
    } catch {
      execFileSync("chmod", ["-R", "u+rwx", dir]);
      fs.rmSync(dir, { recursive: true, force: true });
    }
  });
  return dir;
}

/** Writes files by path, making their folders. `null` removes a file or a folder. */
export function write(dir: string, files: Record<string, string | Uint8Array | null>) {
  for (const [path, content] of Object.entries(files)) {
    const file = join(dir, path);
    if (content === null) fs.rmSync(file, { recursive: true, force: true });
    else {
      fs.mkdirSync(dirname(file), { recursive: true });
      fs.writeFileSync(file, content);
    }
  }
}

export function read(dir: string, path: string) {
  return fs.readFileSync(join(dir, path), "utf8");
}

/** Everything in a folder, by path: each file's mode and bytes, each link's target, each empty folder. */
export function snapshot(dir: string, skip: (path: string) => boolean = () => false) {
  const found: Record<string, string> = {};
  for (const queue = [""]; queue.length > 0; ) {
    const folder = queue.pop() ?? "";
    const names = fs.readdirSync(join(dir, folder));
    if (names.length === 0 && folder) found[folder] = "folder";
    for (const name of names) {
      const path = folder ? `${folder}/${name}` : name;
      if (skip(path)) continue;
      const stats = fs.lstatSync(join(dir, path));
      if (stats.isDirectory()) queue.push(path);
      else if (stats.isSymbolicLink()) found[path] = `link ${fs.readlinkSync(join(dir, path))}`;
      else found[path] = stats.isFile() ? describeFile(stats.mode, fs.readFileSync(join(dir, path))) : "special";
    }
  }
  return found;
}

export function describeFile(mode: number, bytes: Buffer) {
  const content = bytes.length <= 200 ? bytes.toString("latin1") : createHash("sha256").update(bytes).digest("hex");
  return `${(mode & 0o777).toString(8)} ${content}`;
}

/** Runs a shell script in a folder, and fails if any of its commands does. */
export function shell(dir: string, script: string) {
  return execFileSync("sh", ["-ec", script], { cwd: dir, encoding: "utf8", stdio: "pipe" });
}

/** Runs git with no settings of this machine. */
export function git(dir: string, ...args: string[]) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  const settings = ["-c", "init.defaultBranch=main", "-c", "protocol.file.allow=always", "-c", "gc.auto=0"];
  const env = {
    PATH: process.env.PATH,
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    HOME: "/nonexistent",
  };
  return execFileSync("git", [...identity, ...settings, ...args], { cwd: dir, env, encoding: "utf8", stdio: "pipe" });
}

/** Makes `dir` a repository if it is none, and commits all that is in it. */
export function commitAll(dir: string) {
  git(dir, "init");
  git(dir, "add", "-A");
  git(dir, "commit", "--allow-empty", "-m", "commit");
}
