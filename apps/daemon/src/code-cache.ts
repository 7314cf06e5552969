import { accessSync, constants, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createRequire, Module } from "node:module";
import { basename, dirname, join } from "node:path";
import { Script } from "node:vm";
import { crc32 } from "node:zlib";

const CHECKSUM_BYTES = 4;

export interface Loaded {
  exports: object;
  /** Keeps all that has been compiled so far, unless the cache was good. Once V8's flags have changed it is of no use. */
  saveCode(): void;
}

/**
 * Runs a CommonJS file, which must not use `import()`, with the code that V8 compiled in an earlier run. Node 20 has
 * no such cache of its own. It lies beside the file, so it is trusted no more than the file is, and where that folder
 * is read-only there is none.
 */
export function loadCached(file: string): Loaded {
  const cacheFile = join(dirname(file), `.${basename(file)}.cache`);
  const source = readFileSync(file);
  // V8 itself compares only the source's length, and may crash on a damaged cache.
  const checksum = (code: Buffer): number => crc32(code, crc32(source));
  const cachedData = readCache(cacheFile, checksum);
  const script = new Script(`(function (exports, require, __filename, __dirname) {${source}\n})`, {
    filename: file,
    cachedData,
  });

  const [require, module] = [createRequire(file), new Module(file)];
  // The chunks that it loads later require it in turn, and must not run it again.
  require.cache[file] = module;
  script.runInThisContext()(module.exports, require, file, dirname(file));
  module.loaded = true;
  const saveCode = (): void => {
    if (!cachedData || script.cachedDataRejected) writeCache(cacheFile, script, checksum);
  };
  return { exports: module.exports, saveCode };
}

function readCache(file: string, checksum: (code: Buffer) => number): Buffer | undefined {
  try {
    const bytes = readFileSync(file);
    const code = bytes.subarray(0, -CHECKSUM_BYTES);
    return bytes.readUInt32LE(code.length) === checksum(code) ? code : undefined;
  } catch {
    return undefined;
  }
}

function writeCache(file: string, script: Script, checksum: (code: Buffer) => number): void {
  const staged = `${file}.${process.pid}`;
  try {
    // Otherwise a read-only install would pay for making a cache at every start.
    accessSync(dirname(file), constants.W_OK);
    const [code, sum] = [script.createCachedData(), Buffer.alloc(CHECKSUM_BYTES)];
    sum.writeUInt32LE(checksum(code));
    writeFileSync(staged, Buffer.concat([code, sum]), { mode: 0o644 });
    renameSync(staged, file);
  } catch {
    // Without a cache the daemon only starts more slowly.
    if (existsSync(staged)) rmSync(staged);
  }
}
