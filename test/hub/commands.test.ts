import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { TestHome } from "../support/home.ts";
import { machine, soon } from "../sync/machines.ts";
import { startHub } from "./team.ts";

const home = machine();

test("with no flags a hub makes its token, and `share --via` publishes, lists and revokes with that", async () => {
  const server = new TestHome();
  const hub = await startHub({ home: server.home, quota: "2MB", env: { RESPOOL_HUB_TOKEN: "" } });
  const file = join(server.home, "hub/token");
  const token = readFileSync(file, "utf8");
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect((await server.json(["hub", "--port", "0"])).error.code).toBe("ALREADY_RUNNING");

  const { dir: cwd, id } = await home.start({ "a.txt": "a" });
  const share = (...args: string[]) =>
    home.run(["share", "--via", hub.url, ...args], { cwd, env: { RESPOOL_HUB_TOKEN: token } });
  expect((await home.json(["share", "--via", hub.url], { cwd })).error.code).toBe("BAD_HUB_TOKEN");
  expect((await home.run(["share", "--expires", "1d"], { cwd })).code).toBe(2);
  const { stdout } = await share("--expires", "7d", "--read-only");
  const [, invite] = /Made read-only invite (\w+)/.exec(stdout) ?? [];
  expect(stdout).toMatch(/respool join 'http:.*works while this machine is off, until \d{4}-.*--via http\S+ --revoke/s);
  expect((await share("--list")).stdout).toMatch(
    new RegExp(`read-write +made .* for \\S+@.*\\n${invite} +read-only .*until`),
  );
  expect((await share("--revoke", invite)).code).toBe(0);
  expect((await share("--revoke", invite)).stderr).toContain("has no invite");
  expect((await hub.call(`GET /v1/sessions/${id}`, undefined, token.trim())).json.quota).toBe(2e6);

  await home.stop();
  expect(readFileSync(join(home.home, "store.db")).includes(token.trim()), "The hub's token is not stored.").toBe(
    false,
  );
  await hub.stop("SIGTERM");
  await hub.start();
  expect((await share()).code).toBe(0);
  expect(JSON.parse((await share("--list", "--json")).stdout).invites).toHaveLength(2);
  // That `share` started the daemon.
  const seen = join(home.folder(), "seen");
  await home.run(["guard", "add", "env", "--on-checkpoint", "--", "sh", "-c", `env > ${seen}`], { cwd });
  await home.run(["checkpoint", "guarded"], { cwd });
  await soon(() => readFileSync(seen, "utf8")).toContain("PATH=");
  expect(readFileSync(seen, "utf8"), "A guard does not get the hub's token.").not.toContain(token.trim());
});

test("a malformed URL is named but not quoted, and a hub ends with its command", async () => {
  for (const [flag, url] of [
    ["--database", "mysql://me:hunter2@127.0.0.1/db"],
    ["--objects", "https://me:hunter2@127.0.0.1/bucket"],
    ["--objects", "s3://me:hunter2@bucket?endpiont=http://127.0.0.1"],
  ]) {
    const { code, stderr } = await home.run(["hub", flag, url]);
    expect([code, stderr.includes(`\`${flag}\` is malformed`), stderr.includes("hunter2")]).toEqual([1, true, false]);
  }
  const command = home.spawn(["--json", "hub", "--port", "0"]);
  let printed = "";
  command.stdout?.on("data", (data) => (printed += data));
  await soon(() => printed)
    .toContain("pid")
    .finally(() => command.kill("SIGKILL"));
  await home.ended(JSON.parse(printed).pid);
});
