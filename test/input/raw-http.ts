import { type IncomingHttpHeaders, request } from "node:http";

export interface RawReply {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

export const UPGRADE = {
  connection: "Upgrade",
  upgrade: "websocket",
  "sec-websocket-version": "13",
  "sec-websocket-key": `${"A".repeat(22)}==`,
};

/** One request with exactly these headers, some of which `fetch` would not send. An upgrade gives 101, and is closed. */
export function rawHttp(url: string, route: string, headers: Record<string, string> = {}, body?: string | Buffer) {
  const [method, path] = route.split(" ");
  return new Promise<RawReply>((resolve, reject) => {
    request(url, { method, path, headers }, async (reply) => {
      const text = Buffer.concat(await reply.toArray()).toString();
      resolve({ status: reply.statusCode ?? 0, headers: reply.headers, text });
    })
      .on("upgrade", (reply, socket) => {
        socket.destroy();
        resolve({ status: 101, headers: reply.headers, text: "" });
      })
      .on("error", reject)
      .end(body);
  });
}

export function bearer(token: string) {
  return { authorization: `Bearer ${token}` };
}

export function tokenOf({ url }: { url: string }) {
  return new URL(url).searchParams.get("token") ?? "";
}
