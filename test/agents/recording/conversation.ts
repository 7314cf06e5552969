import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import type { SessionClient } from "@respool/client";
import { gapFile } from "@respool/model/gaps";

import { afterAll, expect } from "vitest";
import { TestHome } from "../../support/home.ts";
import { FakeAgent } from "../fake-agent.ts";
import { pathsAt } from "../story.ts";

/** The home of the tests of one file. */
export const shared = new TestHome(undefined, afterAll);
let count = 0;

export async function begin(home = shared) {
  const { client, dir } = await home.start();
  const agent = new FakeAgent(client, dir, `conversation-${++count}`);
  const { session: id } = await agent.report("start");
  return { agent, dir, client, id, session: client.session(id) };
}

/** Each message, with the files that it pins. */
export async function told(session: SessionClient) {
  const { messages } = await session.context();
  const lines = messages.map(async ({ op, content }) => {
    const { preview, late } = await session.show(op);
    expect(content.length).toBeGreaterThan(0);
    return `${preview}: ${late ? "late" : (await pathsAt(session, op)).join(" ").replaceAll(".txt", "")}`;
  });
  return Promise.all(lines);
}

export const turn = (name: string, before: string, after: string) => [
  `Ask ${name}: ${before}`,
  `Start ${name} Write({}): ${before}`,
  `Wrote ${name}: ${after}`,
  `Done ${name}: ${after}`,
];

/** Notes a report that did not get through, as a hook does. */
export function miss(home: TestHome, { id, dir: cwd, transcript }: FakeAgent, event: string, time = 1) {
  const report = { agent: "claude-code", id, cwd, transcript, event };
  const file = gapFile(home.home, report.agent, id);
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, `${JSON.stringify({ time, reason: "No daemon.", report })}\n`);
}

export async function exported(session: SessionClient) {
  const pieces = [];
  for await (const piece of await session.export({ format: "claude-code" })) pieces.push(piece);
  return Buffer.concat(pieces).toString();
}
