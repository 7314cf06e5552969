import { connect, createServer, type Socket } from "node:net";
import { listening } from "../../sync/proxy.ts";

/** A TCP load balancer: each connection goes to the next hub that takes it. */
export async function balancer(hubs: { url: string }[]) {
  let next = 0;
  const pass = (near: Socket, tries: number, at: number) => {
    const far = connect({ host: "127.0.0.1", port: Number(new URL(hubs[at % hubs.length].url).port), noDelay: true });
    const retry = () => (tries > 1 ? pass(near, tries - 1, at + 1) : near.destroy());
    far.once("error", retry).once("connect", () => {
      far.off("error", retry).on("error", () => {});
      near.setNoDelay().pipe(far).pipe(near);
      near.on("close", () => far.destroy());
      far.on("close", () => near.end());
    });
  };
  return { url: `http://127.0.0.1:${await listening(createServer((near) => pass(near, hubs.length, next++)))}` };
}
