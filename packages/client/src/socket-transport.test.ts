import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { type AddressInfo, createServer as createBareServer, type Server, type Socket } from "node:net";
import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { socketTransport } from "./socket-transport.ts";
import { type HttpRequest, readText } from "./transport.ts";

async function listening(server: Server) {
  const sockets: Socket[] = [];
  server.on("connection", (socket) => sockets.push(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const ask = async (path: string, more: Partial<HttpRequest> = {}) =>
    readText((await socketTransport({ method: "POST", url: origin + path, headers: {}, ...more })).body);
  return { ask, sockets };
}

const echo: RequestListener = async (request, reply) => {
  const text = await readText(request);
  if (request.url === "/close") reply.setHeader("connection", "close");
  if (request.url !== "/never") reply.end(`${request.url} ${text}`);
};

test("requests share a connection in turn, and each that overlaps gets its own", async () => {
  const { ask, sockets } = await listening(createServer(echo));
  const long = "資料".repeat(300_000);
  expect([await ask("/a", { body: long }), await ask("/é b")]).toEqual([`/a ${long}`, "/%C3%A9%20b "]);
  expect(sockets).toHaveLength(1);
  expect(await Promise.all([ask("/1"), ask("/2"), ask("/3")])).toEqual(["/1 ", "/2 ", "/3 "]);
  expect(sockets).toHaveLength(3);
});

test("a connection that the server closes is not used again", async () => {
  const { ask, sockets } = await listening(createServer(echo));
  expect([await ask("/close"), await ask("/a")]).toEqual(["/close ", "/a "]);
  await once(sockets[1]?.end() as Socket, "close");
  expect(await ask("/b")).toBe("/b ");
});

test("a cancelled request hangs up, and an old signal does not cancel a later request", async () => {
  const server = createServer(echo);
  const { ask, sockets } = await listening(server);
  const [old, current] = [new AbortController(), new AbortController()];
  await ask("/a", { signal: old.signal });
  const waiting = ask("/never", { signal: current.signal });
  await once(server, "request");
  old.abort(new Error("old"));
  current.abort(new Error("current"));
  await expect(waiting).rejects.toThrow("current");
  await once(sockets[0] as Socket, "close");
});

test.each([
  ["HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi", "hi"],
  ["HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nhi", "the connection closed before a reply"],
  ["SSH-2.0\r\n\r\n", "what answers there is something else"],
])("the reply %j, a byte at a time, gives %j", async (reply, outcome) => {
  const drip = async (socket: Socket) => {
    for (const character of reply) await setImmediate(socket.write(character));
    socket.end();
  };
  const { ask } = await listening(
    createBareServer({ noDelay: true }, (socket) => void drip(socket.on("error", () => {}))),
  );
  expect(await ask("/").catch((error) => error.message)).toBe(outcome);
});

test("a header cannot smuggle another", async () => {
  const { ask } = await listening(createServer(echo));
  await expect(ask("/", { headers: { key: "a\r\nother: b" } })).rejects.toThrow("the header key is not plain text");
});
