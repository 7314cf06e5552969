import { stopDaemon } from "@respool/client";
import type { Tool } from "./tool.ts";

/** The built daemon with its default settings, so every reply is durable, called over HTTP through the SDK. */
export const respool: Tool = {
  name: "Respool",
  needs: [],
  async open(dir, scratch) {
    const { client, home } = await scratch.daemon();
    let session = client.session("current", { cwd: dir });
    return {
      store: home,
      async firstCapture() {
        session = client.session((await client.init({ dir })).session);
      },
      checkpoint: async () => (await session.checkpoint()).op,
      async rewind(point) {
        await session.rewind({ to: point });
      },
      async paths() {
        const paths: string[] = [];
        let cursor: string | undefined;
        do {
          const { entries, next } = await session.tree({ cursor });
          for (const { type, path } of entries) if (type !== "folder") paths.push(path);
          cursor = next ?? undefined;
        } while (cursor);
        return paths;
      },
      read: (point, path) => session.file(path, { at: point }),
      close: async () => void (await stopDaemon(home)),
    };
  },
};
