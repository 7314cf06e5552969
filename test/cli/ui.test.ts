import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@respool/client";
import { expect, test } from "vitest";
import { say } from "../support/chat.ts";
import { read, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";

test("`ui` hands the browser a link to this session or point, and with --json only gives one", async () => {
  const home = new TestHome();
  const { client, dir, id, session } = await home.start();
  const op = await say(session, "here");
  const [BROWSER, opened] = [join(home.root, "browser"), join(home.root, "opened")];
  write(home.root, { browser: `#!/bin/sh\necho "$1" > ${opened}.part && mv ${opened}.part ${opened}\n` });
  chmodSync(BROWSER, 0o755);
  const options = { cwd: dir, env: { BROWSER } };

  const { url } = await home.json(["ui", "HEAD~0", "--author", "someone"], options);
  const [, code] = new RegExp(`^${client.url}/ui/#/s/${id}\\?code=(\\S+)&at=${op}$`).exec(url);
  expect(await new Client({ url: client.url, token: code }).logIn()).toMatchObject({ author: "someone" });
  expect((await home.json(["ui"])).url).toContain("/ui/#/?code=");
  expect((await home.json(["ui", "--session", "none"])).error.code).toBe("UNKNOWN_SESSION");
  expect(existsSync(opened)).toBe(false);

  const { stdout } = await home.run(["ui"], options);
  await expect.poll(() => existsSync(opened), { timeout: 20_000 }).toBe(true);
  expect(stdout).toBe(`Opening the timeline. The link logs in once, within 15 minutes.\n${read(home.root, "opened")}`);
  expect((await home.run(["ui"], { cwd: dir, env: { BROWSER: "no-such-program" } })).stdout).toMatch(
    /^Open the timeline in/,
  );
});
