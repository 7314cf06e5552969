import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { connect, type RespoolError } from "@respool/client";
import { expect, test } from "vitest";
import { PointReader } from "../soak/points.ts";
import { chat, say } from "../support/chat.ts";
import { commitAll, snapshot, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { filesIn, guest, host, soon } from "../sync/machines.ts";

function withWatches(count: number) {
  return { node: ["--import", new URL(`./few-watches-preload.mjs?${count}`, import.meta.url).href] };
}

function filesOf(count: number, text: string) {
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [`d${index % 7}/sub/f${index}`, text + index]));
}

test.each([0, 1, 9])("with %i watches every edit is still captured, and doctor says why it scans", async (count) => {
  const home = new TestHome();
  await home.connect(withWatches(count));
  const { client, dir, head, session } = await home.start({ a: "1" });
  const start = snapshot(dir);
  for (const text of ["one", "two", "six"]) {
    write(dir, filesOf(14, text));
    expect(await new PointReader(session).files(await say(session, text))).toEqual(snapshot(dir));
  }
  await session.rewind({ to: head });
  expect(snapshot(dir)).toEqual(start);
  expect((await client.doctor()).checks).toContainEqual(
    expect.objectContaining({ status: "warning", detail: expect.stringMatching(/scans.*watch/) }),
  );
});

test("a shared folder that runs out of watches goes on capturing by itself", async () => {
  const home = new TestHome();
  await home.connect(withWatches(4));
  const a = await host(home, { a: "1" });
  const b = await guest(new TestHome(), a.invite);
  for (const text of ["one", "two"]) {
    write(a.dir, filesOf(7, text));
    await soon(() => filesIn(b.dir)).toEqual(filesIn(a.dir));
  }
});

/** Leaves a process this many free descriptors, and gives a way to lift that. */
function leaveDescriptors(pid: number, free: number) {
  const prlimit = (...args: string[]) => execFileSync("prlimit", ["--pid", `${pid}`, ...args], { encoding: "utf8" });
  const before = prlimit("--nofile", "--output=SOFT", "--noheadings").trim();
  const used = new Set(readdirSync(`/proc/${pid}/fd`).map(Number));
  let limit = 0;
  for (let left = free; left > 0 || used.has(limit); limit++) if (!used.has(limit)) left--;
  prlimit(`--nofile=${limit}:`);
  return () => prlimit(`--nofile=${before}:`);
}

test.each([
  ["a few", 20, [0, 1, 2, 4, 40]],
  ["hundreds of", 400, [1, 3, 12, 100]],
])(
  "short of descriptors, a capture or a rewind of %s files is right, or fails and says why",
  async (_, count, frees) => {
    const home = new TestHome();
    const dir = home.folder({ ".gitignore": "private\n", private: "1", ...filesOf(count, "start") });
    commitAll(dir);
    const { id, head } = await home.start({}, dir);
    const start = filesIn(dir);
    const outcomes = new Set<string>();
    for (const free of frees) {
      // A new daemon has yet to load its threads and parts of its code, which takes descriptors too.
      await home.stop();
      await home.connect();
      const client = await connect({ home: home.home });
      const [session, { pid }] = [client.session(id), await client.health()];
      const attempt = async <T>(name: string, call: () => Promise<T>) => {
        const lift = leaveDescriptors(pid, free);
        const result = await call().catch((error: RespoolError) => {
          expect.soft(`${name}, ${free} free: ${error.code} ${error.message}`).toMatch(/EMFILE|DAEMON_UNREACHABLE/);
        });
        lift();
        outcomes.add(`${name} ${result ? "done" : "failed"}`);
        return result;
      };

      write(dir, filesOf(count, `free ${free}`));
      const edited = filesIn(dir);
      const op = (await attempt("capture", () => say(session, "one"))) ?? (await say(session, "one"));
      expect({ ...(await new PointReader(session).files(op)), private: edited.private }).toEqual(edited);
      expect((await session.status()).skipped).toEqual([]);

      const rewound = await attempt("rewind", () => session.rewind({ to: head }));
      const { changed } = await session.checkpoint();
      expect([changed, filesIn(dir), await chat(session)]).toEqual(rewound ? [[], start, []] : [[], edited, ["one"]]);
      await attempt("gc", () => client.gc());
      await attempt("verify", async () => expect((await client.verify()).problems).toEqual([]) ?? true);
      await session.rewind({ to: head });
      expect([(await client.verify()).problems, (await client.health()).pid]).toEqual([[], pid]);
    }
    for (const name of ["capture", "rewind"])
      expect([...outcomes]).toEqual(expect.arrayContaining([`${name} done`, `${name} failed`]));
  },
  300_000,
);
