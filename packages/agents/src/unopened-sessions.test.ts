import { readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "../../../test/support/files.ts";
import { INTEGRATIONS } from "./integrations.ts";

test.each([
  ["pi", { type: "session" }],
  ["gemini", { id: "u", type: "user", content: [{ text: "Ask" }] }],
] as const)("a session that resume only wrote is no run of %s, until the agent writes to it", async (agent, row) => {
  const userHome = tempDir();
  const place = { dir: "/code/app", global: false, userHome, env: {}, home: "", node: "", dist: "" };
  const { resume, lastRun } = INTEGRATIONS[agent];
  await resume(`${JSON.stringify(row)}\n${JSON.stringify({ type: "other" })}\n`, place);
  expect(lastRun(place)).toBeUndefined();

  const [file = ""] = readdirSync(userHome, { recursive: true, encoding: "utf8" }).filter((name) =>
    name.endsWith(".jsonl"),
  );
  utimesSync(join(userHome, file), 1.5, 1.5);
  expect(lastRun(place)).toBe(1500);
});
