import { once } from "node:events";
import { truncateSync } from "node:fs";
import { join } from "node:path";
import type { Progress } from "@respool/client";
import { afterAll, expect, test } from "vitest";
import { failure, paths } from "../support/chat.ts";
import { write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";

const home = new TestHome(undefined, afterAll);

/** A folder of sparse files, which take no room and long to read. */
function sparse(count: number, size: number) {
  const dir = home.folder({ small: "1" });
  for (let index = 0; index < count; index++) {
    write(dir, { [`big${index}`]: "" });
    truncateSync(join(dir, `big${index}`), size);
  }
  return dir;
}

test("init refuses the user's home folder, and any folder that overlaps Respool's", async () => {
  const client = await home.connect();
  for (const dir of [home.env.HOME, home.root, home.home, join(home.home, "cookies")]) {
    const error = await failure(client.init({ dir }));
    expect([error.code, error.message]).toEqual(["UNSAFE_FOLDER", expect.stringContaining(dir)]);
  }
});

test("init beside a 5 GB file skips it without reading it, and says so", async () => {
  const client = await home.connect();
  const { session, skipped } = await client.init({ dir: sparse(1, 5 * 2 ** 30) });
  expect(skipped).toEqual([{ path: "big0", reason: expect.stringContaining("too large") }]);
  expect(await paths(client.session(session))).toEqual(["small"]);
});

test("a long init reports progress, and cancelling it starts no session and frees the folder", async () => {
  const client = await home.connect();
  const dir = sparse(200, 200 * 2 ** 20);
  const controller = new AbortController();
  const onProgress = (progress: Progress) => progress.bytes > 0 && controller.abort(progress);
  expect((await failure(client.init({ dir }, { signal: controller.signal, onProgress }))).code).toBe("CANCELLED");
  expect(controller.signal.reason).toMatchObject({ step: "Capturing files" });

  write(dir, { ".respoolignore": "big*" });
  const { session } = await client.init({ dir });
  expect((await client.sessions({ cwd: dir })).sessions.map(({ id }) => id)).toEqual([session]);
});

test("Ctrl-C ends a long init at the command line", async () => {
  const client = await home.connect();
  const dir = sparse(200, 200 * 2 ** 20);
  const child = home.spawn(["init"], { cwd: dir });
  const [progress] = await once(child.stderr ?? child, "data");
  expect(`${progress}`).toContain("Capturing files");
  child.kill("SIGINT");
  expect((await once(child, "close"))[0]).not.toBe(0);

  write(dir, { ".respoolignore": "big*" });
  await client.init({ dir });
  expect((await client.sessions({ cwd: dir })).sessions).toHaveLength(1);
});
