import { join } from "node:path";
import { expect, test } from "vitest";
import { shell, snapshot, write } from "../support/files.ts";
import { httpApi } from "./api.ts";

const { home, fails, start, say } = httpApi();
const ABSENT = "0".repeat(64);

/** A session with an edit pending, and a check that a request fails with a 4xx and `code`, and changes nothing. */
async function guarded() {
  const { dir, at, state } = await start({ a: "1\n" });
  const outside = home.folder({ kept: "outside\n" });
  shell(dir, `ln -s '${outside}' link`);
  await say(at, "one");
  write(dir, { a: "pending\n" });
  const refused = async (code: string, route: string, body?: unknown, headers?: Record<string, string>) => {
    const before = [await state(), snapshot(outside)];
    const error = await fails(route.replace(/ (?!\/)/, ` ${at}/`), body, headers);
    expect([error.code, error.status < 500], `${route} ${JSON.stringify(body)}: ${error.message}`).toEqual([
      code,
      true,
    ]);
    expect([await state(), snapshot(outside)]).toEqual(before);
    return error.message;
  };
  return { dir, at, outside, refused };
}

test("an unknown ref is named, on every route that takes one", async () => {
  const { refused, outside } = await guarded();
  for (const ref of ["nowhere", ABSENT, "HEAD~5"]) {
    for (const route of ["context?at=", "tree?at=", "files/a?at=", "diff?from=", "ops/"])
      expect(await refused("UNKNOWN_REF", `GET ${route}${ref}`)).toContain(ref);
    await refused("UNKNOWN_REF", "POST rewind", { to: ref });
    await refused("UNKNOWN_REF", "POST patches", { base: ref, files: { b: { text: "" } } });
    await refused("UNKNOWN_REF", "POST materialize", { at: ref, dir: join(outside, "new") });
    await refused("UNKNOWN_REF", "GET events", undefined, { "last-event-id": ref });
  }
  await refused("UNKNOWN_REF", "POST rewind", { to: "main\0other" });
});

test("an ambiguous ref lists its candidates", async () => {
  const { at, refused } = await guarded();
  const seen = new Map<string, string>();
  let op = await say(at, "first");
  for (; !seen.has(op.slice(0, 4)); op = await say(at, "more")) seen.set(op.slice(0, 4), op);
  const message = await refused("AMBIGUOUS_REF", "POST rewind", { to: op.slice(0, 4) });
  for (const id of [op, seen.get(op.slice(0, 4))]) expect(message).toContain(id?.slice(0, 12));
});

test("a body that is not JSON, or not what the route takes, is refused", async () => {
  const { refused } = await guarded();
  for (const route of ["/v1/sessions", "messages", "checkpoints", "patches", "leases", "rewind", "undo", "materialize"])
    for (const body of ['{"role": ', "[]", "null", Buffer.from('{"author": "\xff"}', "latin1"), { unknown: 1 }])
      await refused("BAD_REQUEST", `POST ${route}`, body);

  expect(await refused("BAD_REQUEST", "POST messages", { role: "robot", content: "" })).toContain("role");
  expect(await refused("BAD_REQUEST", "POST messages", { role: "user", content: [{ type: "text" }] })).toContain(
    "content",
  );
  const call = `{"type":"tool-call","id":"c","name":"n","input":${"[".repeat(50_000)}${"]".repeat(50_000)}}`;
  expect(await refused("BAD_REQUEST", "POST messages", `{"role":"assistant","content":[${call}]}`)).toContain("nests");
  await refused("BAD_REQUEST", "POST rewind", { to: "HEAD", dryRun: "true" });
  await refused("BAD_REQUEST", "POST rewind?dryRun=true", { to: "HEAD" });
  await refused("BAD_REQUEST", "POST leases", { author: "two\nlines" });
  await refused("BAD_REQUEST", "POST leases", { author: "agent", ttl: 0 });
  for (const label of ["HEAD", "main", "a~1", ""]) await refused("BAD_REQUEST", "POST checkpoints", { label });
  for (const body of [
    {},
    { diff: "", files: {} },
    { files: [] },
    { files: { a: { base64: "?" } } },
    { files: { a: "text" } },
  ])
    await refused("BAD_REQUEST", "POST patches", body);
  await refused("BAD_REQUEST", "POST patches", '{"files": {"__proto__": {"text": "dropped"}}}');
  await refused("BAD_PATCH", "POST patches", { diff: "no diff" });
});

test("a bad query is refused", async () => {
  const { refused } = await guarded();
  const routes = [
    "ops?limit=0",
    "ops?limit=x",
    "ops?cursor=x",
    "ops?all&cursor=x",
    "tree?cursor=e30",
    "context?last=-1",
  ];
  for (const route of [...routes, "context?format=unknown", "context?at=a&at=b", "files/%zz", "/v1/sessions?cursor=x"])
    await refused("BAD_REQUEST", `GET ${route}`);
  for (const route of ["objects/xyz", `objects/${ABSENT}`, "files/link/kept", "nothing"])
    await refused("NOT_FOUND", `GET ${route}`);
});

test("a path that leaves the folder or enters version control is refused", async () => {
  const { refused, outside } = await guarded();
  const escapes = ["../escaped", "sub/../../escaped", join(outside, "kept"), "..\\escaped", "a//b", "./a", "a\0b"];
  for (const path of [...escapes, ".git/config", "sub/.GIT/config", "git~1/config", ".git./config"]) {
    await refused("BAD_PATH", "POST patches", { files: { b: { text: "" }, [path]: { text: "" } } });
    await refused("BAD_PATH", "POST patches", { diff: `--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+x\n` });
    await refused("BAD_PATH", `GET files/${encodeURIComponent(path)}`);
  }
  await refused("PATCH_FAILED", "POST patches", { files: { "link/kept": { text: "through the link" } } });
  await refused("PATCH_FAILED", "POST patches", { files: { x: { text: "" }, "x/y": { text: "" } } });
});

test("a folder that is relative, missing or no checkout is refused, and so is an unknown session or branch", async () => {
  const { dir, refused, outside } = await guarded();
  for (const path of ["relative", join(outside, "missing"), join(outside, "kept"), join(outside, "kept/below")])
    await refused("BAD_PATH", "POST /v1/sessions", { dir: path });
  await refused("BAD_PATH", "POST materialize", { at: "HEAD", dir: "relative" });
  await refused("FOLDER_NOT_EMPTY", "POST materialize", { at: "HEAD", dir: join(outside, "kept") });
  for (const checkout of [outside, (await start()).dir]) await refused("NO_CHECKOUT", "POST checkpoints", { checkout });
  await refused("NO_CHECKOUT", "POST /v1/sessions/current/checkpoints", { cwd: outside });
  await refused("UNKNOWN_SESSION", "POST /v1/sessions/unknown/checkpoints");
  for (const route of ["POST checkpoints", "POST leases", "POST undo", "GET ops", "GET status", "GET events"])
    await refused("UNKNOWN_BRANCH", `${route}?branch=unknown`);
  await refused("UNKNOWN_BRANCH", "POST checkpoints", { branch: "unknown", checkout: dir });
});
