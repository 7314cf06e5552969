import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chat, say } from "../support/chat.ts";
import { write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { UNSHARE } from "../support/mounts.ts";

test("a folder from a container's image stays the same folder when a write copies it up", async ({ skip }) => {
  const home = new TestHome();
  const [lower, merged] = [home.folder({ "app/a": "1" }), home.folder()];
  /** Starts the daemon as a new container would: over the image, with an empty upper layer. */
  const boot = () => {
    const [upper, work] = [home.folder(), home.folder()];
    const mount = `mount -t overlay overlay -o "lowerdir=${lower},upperdir=${upper},workdir=${work}" "${merged}"`;
    if (spawnSync("unshare", [...UNSHARE, "sh", "-c", mount]).status !== 0)
      skip("This system does not let a test mount an overlay in a namespace of its own.");
    return home.connect({ under: ["unshare", ...UNSHARE, "sh", "-c", `${mount} && exec "$@"`, "sh"] });
  };
  const dir = join(merged, "app");
  let client = await boot();
  const { session: id, head } = await client.init({ dir });
  const seen = async () => `/proc/${(await client.health()).pid}/root${dir}`;
  write(await seen(), { a: "2", b: "2", c: "2" });
  await say(client.session(id), "one");

  await home.stop();
  write(lower, { "app/a": "2", "app/b": "2", "app/c": "2" });
  client = await boot();
  await client.session(id).rewind({ to: head });
  expect([readdirSync(await seen()), await chat(client.session(id))]).toEqual([["a"], []]);
});
