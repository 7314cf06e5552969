import { once } from "node:events";
import { connect } from "node:net";
import { hostname } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@respool/client";
import { hashOf, LIMITS } from "@respool/model";
import { afterAll, beforeAll, expect, test } from "vitest";
import { say } from "../support/chat.ts";
import { read, snapshot } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { host } from "../sync/machines.ts";
import { bearer, rawHttp, tokenOf, UPGRADE } from "./raw-http.ts";

const home = new TestHome({ allowedHosts: ["named.example"], allowedOrigins: ["https://app.example/"] }, afterAll);
const PAGE = "<!doctype html><script>alert(1)</script>";
const OBJECT = "/v1/sessions/:id/objects/:hash";

let daemon: { url: string; token: string };
let a: Awaited<ReturnType<typeof host>>;
let routes: string[];

beforeAll(async () => {
  const preload = fileURLToPath(new URL("./routes-preload.mjs", import.meta.url));
  await home.connect({ node: ["--import", preload], env: { ROUTES: join(home.root, "routes") } });
  daemon = JSON.parse(read(home.home, "daemon.json"));
  routes = [...new Set(read(home.root, "routes").trim().split("\n"))];
  a = await host(home, { "page.html": PAGE });
});

/** Calls a route with the session's own ids in its path, and a body that most would act on. */
function call(route: string, headers: Record<string, string>, query = "") {
  const values: Record<string, string> = {
    ":id": a.id,
    ":hash": hashOf(PAGE),
    ":invite": a.invite.id,
    ":file?": "main.js",
    "*": "page.html",
  };
  const target = route.replace(/^WS/, "GET").replace(/:\w+\??|\*/g, (name) => values[name] ?? "HEAD") + query;
  const body = /^(POST|PUT)/.test(route) ? "{}" : undefined;
  return rawHttp(daemon.url, target, { ...(route.startsWith("WS") && UPGRADE), ...headers }, body);
}

const isOpen = (route: string) => / \/(health|ui\/:file\?)$/.test(route);
const newCode = async () => (await a.client.ui()).url.split("code=")[1];
const logIn = (code: string) => new Client({ url: daemon.url, token: code }).logIn();

async function spentCode() {
  const code = await newCode();
  await logIn(code);
  return code;
}

/** All that a request could change. */
async function state() {
  const { sessions } = await a.client.sessions();
  const each = sessions.map(async ({ id }) => {
    const session = a.client.session(id);
    return [id, await session.log({ all: true }), await session.invites(), await session.branches()];
  });
  return [await Promise.all(each), snapshot(a.dir), (await a.client.health()).pid];
}

test("every route refuses a missing, wrong, revoked, read-only or foreign token, and nothing changes", async () => {
  const [revoked, readOnly] = [await a.session.share(), await a.session.share({ readOnly: true })];
  await a.session.revoke(revoked.id);
  const foreign = (await host(home, { other: "other" })).invite;
  await say(a.session, "something to take back");
  const before = await state();

  const forInvites: Record<string, number> = {
    "WS /v1/sync": 101,
    "HEAD /v1/sync": 404,
    "GET /v1/invite": 200,
    "HEAD /v1/invite": 200,
  };
  const ownObjects = { [`GET ${OBJECT}`]: 200, [`HEAD ${OBJECT}`]: 200 };
  const table: [who: string, token: string | undefined, otherwise: number, reaches: Record<string, number>][] = [
    ["no token", undefined, 401, {}],
    ["a wrong token", `${daemon.token.slice(0, -1)}!`, 401, {}],
    ["a link's code that is spent", await spentCode(), 401, {}],
    ["a revoked invite", tokenOf(revoked), 401, {}],
    ["a read-only invite", tokenOf(readOnly), 403, { ...forInvites, ...ownObjects }],
    ["a read-write invite", tokenOf(a.invite), 403, { ...forInvites, ...ownObjects }],
    ["another session's invite", tokenOf(foreign), 403, forInvites],
  ];
  expect(routes).toEqual(expect.arrayContaining([...Object.keys(forInvites), "GET /openapi.json", "POST /v1/stop"]));
  for (const [who, token, otherwise, reaches] of table) {
    for (const route of [...routes, "GET /no/such/route", "OPTIONS /v1/sessions"]) {
      const { status, text } = await call(route, token === undefined ? {} : bearer(token));
      expect(status, `${route} with ${who}: ${text}`).toBe(isOpen(route) ? 200 : (reaches[route] ?? otherwise));
      expect(text).not.toContain(token ?? daemon.token);
    }
  }
  expect(await state()).toEqual(before);
  expect(JSON.parse((await call("GET /v1/invite", bearer(tokenOf(foreign)))).text).session).toBe(foreign.session);
});

test("a link's code reaches only the login, and a page's token nothing that takes a command or a folder", async () => {
  const code = await newCode();
  for (const route of routes.filter((one) => !isOpen(one) && one !== "POST /v1/login"))
    expect((await call(route, bearer(code))).status, route).toBe(401);
  const page = bearer((await logIn(code)).token);
  const reached: string[] = [];
  // The event stream never ends, and a real body would act.
  for (const route of routes.filter((one) => !isOpen(one) && !/^HEAD|events$/.test(one))) {
    const { status } = await call(route, page, "?unknown");
    if (status !== 403) reached.push(route.replace("/v1/sessions/:id/", ""));
  }
  expect(reached.sort().join(", ")).toBe(
    "GET /v1/sessions, GET /v1/storage, GET blame, GET branches, GET context, GET diff, GET files/*, GET folder, " +
      "GET objects/:hash, GET ops, GET point, GET stats, GET status, GET timeline, POST approve, POST branches, " +
      "POST compact, POST discard, POST drop, POST merge, POST patches, POST redo, POST resolve, POST revert, " +
      "POST review, POST rewind, POST switch, POST undo",
  );
  expect((await call("GET /v1/sessions/:id/context", page)).status).toBe(200);
  expect((await call("GET /v1/sessions/:id/context", page, "?secrets")).status).toBe(403);
});

test("the page's own files are all that it serves, under a policy that allows nothing else", async () => {
  const { status, headers } = await rawHttp(daemon.url, "GET /ui/", {});
  expect([status, headers["content-security-policy"]]).toEqual([
    200,
    expect.stringMatching(/^default-src 'none'; script-src 'self';/),
  ]);
  for (const name of ["..%2Fdaemon.js", "%2E%2E", "none.js", "licences.txt", "main.js%00.js", `${"a".repeat(300)}.js`])
    expect((await rawHttp(daemon.url, `GET /ui/${name}`, {})).status, name).toBe(404);
});

test("a token in the URL counts only on an invite's own two routes", async () => {
  for (const route of ["GET /v1/sessions", "POST /v1/stop", `GET ${OBJECT}`]) {
    for (const token of [daemon.token, tokenOf(a.invite)])
      expect((await call(route, {}, `?token=${token}`)).status, route).toBe(401);
  }
  expect((await call("WS /v1/sync", {}, `?token=${tokenOf(a.invite)}`)).status).toBe(101);
  expect((await call("WS /v1/sync", {}, `?token=${tokenOf(a.invite)}&token=b`)).status).toBe(401);
});

test("no route answers another site's page, or a name that was pointed here, even with the owner's token", async () => {
  const before = await state();
  const rebound = `rebound.example:${new URL(daemon.url).port}`;
  for (const route of routes.filter((route) => !route.startsWith("HEAD"))) {
    for (const headers of [{ origin: "https://other.example" }, { host: rebound, origin: `http://${rebound}` }]) {
      const { status, text, headers: given } = await call(route, { ...bearer(daemon.token), ...headers });
      expect([status, given["access-control-allow-origin"]], route).toEqual([403, undefined]);
      expect(text).toMatch(/allowed(Hosts|Origins)/);
    }
  }
  expect((await call("WS /v1/sync", { ...bearer(tokenOf(a.invite)), origin: "https://other.example" })).status).toBe(
    403,
  );
  expect(await state()).toEqual(before);
});

test.each<[number, Record<string, string>]>([
  [200, { host: "localhost:7421" }],
  [200, { host: "[::1]:7420" }],
  [200, { host: "192.0.2.7" }],
  [200, { host: `${hostname().toUpperCase()}:7420` }],
  [200, { host: "named.example", origin: "https://named.example" }],
  [200, { host: "127.0.0.1:7420", origin: "http://127.0.0.1:7420", "sec-fetch-site": "same-origin" }],
  [200, { origin: "https://app.example", "sec-fetch-site": "cross-site" }],
  [200, { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" }],
  [403, { host: "127.0.0.1.other.example" }],
  [403, { host: "localhost.other.example" }],
  [403, { host: "localhost@other.example" }],
  [403, { host: "other.example", "x-forwarded-host": "localhost" }],
  [403, { host: "127.0.0.1:7420", origin: "http://127.0.0.1:3000" }],
  [403, { origin: "null" }],
  [403, { origin: "http://app.example" }],
  [403, { "sec-fetch-site": "cross-site", "sec-fetch-dest": "script" }],
  [403, { "sec-fetch-site": "same-site", "sec-fetch-dest": "iframe" }],
])("the reply is %i for %j", async (status, headers) => {
  expect((await call("GET /health", headers)).status).toBe(status);
  expect((await call("GET /v1/sessions", { ...bearer(daemon.token), ...headers })).status).toBe(status);
});

test("an invite works under whatever name its proxy passes on", async () => {
  const headers = { ...bearer(tokenOf(a.invite)), host: "respool.example.com" };
  const replies = await Promise.all(
    ["GET /v1/invite", "WS /v1/sync", `GET ${OBJECT}`].map((one) => call(one, headers)),
  );
  expect(replies.map(({ status }) => status)).toEqual([200, 101, 200]);
});

test("every reply that is not JSON is one that no browser runs", async () => {
  const { paths } = JSON.parse((await call("GET /openapi.json", bearer(daemon.token))).text);
  const raw = Object.keys(paths).filter((path) =>
    Object.keys(paths[path].get?.responses[200].content ?? {}).some((type) => !/json|event-stream/.test(type)),
  );
  expect(raw.length).toBeGreaterThanOrEqual(3);
  for (const path of raw) {
    const route = `GET ${path.replace("{path}", "*").replace(/{(\w+)}/g, ":$1")}`;
    const { status, headers } = await call(route, bearer(daemon.token), path.endsWith("export") ? "?format=pi" : "");
    expect({ status, ...headers }, route).toMatchObject({
      status: 200,
      "content-type": expect.stringMatching(/^(application\/octet-stream|text\/plain)/),
      "x-content-type-options": "nosniff",
      "content-disposition": "attachment",
      "content-security-policy": expect.stringContaining("sandbox"),
    });
  }
});

test("a refused upgrade does not leave its connection open", async () => {
  const headers = Object.entries(UPGRADE).map(([name, value]) => `${name}: ${value}\r\n`);
  for (const target of ["/v1/sync?token=wrong", "/%zz"]) {
    const socket = connect(Number(new URL(daemon.url).port), "127.0.0.1").resume();
    socket.write(`GET ${target} HTTP/1.1\r\nhost: localhost\r\n${headers.join("")}\r\n`);
    await once(socket, "close");
  }
});

test("a flood of wrong tokens is throttled, and neither the owner nor an invite at that address notices", async () => {
  let reply = { status: 401, text: "", headers: {} };
  for (let sent = 0; reply.status === 401 && sent < 20 * LIMITS.refusalsAtOnce; sent += 20) {
    const replies = await Promise.all(Array.from({ length: 20 }, () => call("GET /v1/sessions", bearer("wrong"))));
    reply = replies.find(({ status }) => status !== 401) ?? reply;
  }
  expect(reply).toMatchObject({
    status: 429,
    text: expect.stringContaining("RATE_LIMITED"),
    headers: { "retry-after": "1" },
  });
  const honest = [call("GET /v1/sessions", bearer(daemon.token)), call("GET /v1/invite", bearer(tokenOf(a.invite)))];
  expect((await Promise.all([...honest, call("GET /health", {})])).map(({ status }) => status)).toEqual([
    200, 200, 200,
  ]);
});

test("no token reaches the daemon's log, an error or a listing", async () => {
  const other = new TestHome();
  const dir = other.folder();
  const token = tokenOf(a.invite);
  const printed = [await other.run(["join", a.invite.url, dir])];
  const own = JSON.parse(read(other.home, "daemon.json"));
  const replies = await Promise.all(
    [`/v1/sync?token=${token}`, `/v1/%zz?token=${token}`, `/nowhere?token=${token}`, `/v1/sessions?token=${token}`].map(
      (target) => rawHttp(own.url, `GET ${target}`, bearer(own.token)),
    ),
  );
  await a.session.revoke(a.invite.id);
  const commands = [
    ["join", a.invite.url, dir],
    ["join", `${a.invite.url}&`, dir],
    ["sync"],
    ["status", "--json"],
    ["doctor"],
  ];
  printed.push(...(await Promise.all(commands.map((args) => other.run(args, { cwd: dir })))));
  await other.stop();
  const everything = JSON.stringify([printed, replies, read(other.home, "daemon.log")]);
  expect(everything).toContain("revoked");
  for (const secret of [token, own.token]) expect(everything).not.toContain(secret);
});
