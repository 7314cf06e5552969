import * as api from "@respool/client/api";
import { afterAll, beforeAll, expect } from "vitest";
import type { z } from "zod";
import { read, snapshot } from "../support/files.ts";
import { TestHome } from "../support/home.ts";

type Headers = Record<string, string>;

/** A daemon for one file's tests, reached as an outside program would: by `daemon.json` and `fetch`. */
export function httpApi() {
  const home = new TestHome(undefined, afterAll);
  beforeAll(async () => void (await home.connect()));

  /** `route` is a method and a path. A string or bytes are sent as they are, and any other body as JSON. */
  const send = (route: string, body?: unknown, headers: Headers = {}) => {
    const { url, token } = JSON.parse(read(home.home, "daemon.json"));
    const [method, path] = route.split(" ");
    return fetch(url + path, {
      method,
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json", ...headers },
      body: typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body),
    });
  };

  /** Expects a reply that has all of its schema's fields and no others. */
  const ok = async <T>(schema: z.ZodType<T>, route: string, body?: unknown, headers?: Headers) => {
    const reply = await send(route, body, headers);
    const json = await reply.json();
    expect(reply.status, JSON.stringify(json)).toBe(200);
    expect(json).toEqual(schema.parse(json));
    return json as T;
  };

  /** Expects a failure in the contract's shape, and gives it with its status. */
  const fails = async (route: string, body?: unknown, headers?: Headers) => {
    const reply = await send(route, body, headers);
    const json = await reply.json();
    expect(reply.ok, `${route} gave ${JSON.stringify(json)}`).toBe(false);
    const { error } = api.failureReply.parse(json);
    expect([error.message, error.hint]).not.toContain("");
    return { status: reply.status, ...error };
  };

  /** Starts a session in a new folder. `at` is the path of its routes. */
  const start = async (files: Record<string, string | Uint8Array> = {}) => {
    const dir = home.folder(files);
    const { session, head } = await ok(api.startReply, "POST /v1/sessions", { dir });
    const at = `/v1/sessions/${session}`;
    return { dir, at, head, state: async () => [snapshot(dir), await ok(api.opsReply, `GET ${at}/ops?all`)] };
  };

  const say = async (at: string, content: string) =>
    (await ok(api.messageReply, `POST ${at}/messages`, { role: "user", content })).op;

  /** The text of each message in the context that `query` asks for. */
  const chat = async (at: string, query = "") =>
    (await ok(api.contextReply, `GET ${at}/context?${query}`)).messages.flatMap(({ content }) =>
      content.map((block) => (block.type === "text" ? block.text : block.type)),
    );

  return { home, send, ok, fails, start, say, chat };
}
