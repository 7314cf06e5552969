import { expect, test } from "vitest";
import type { Moment, Outcome } from "../reporter.ts";
import { hooksFor } from "./hooks.ts";
import type { Host, Info, Part } from "./host.ts";

const ids = (rows: readonly string[] = []) => rows.map((row) => JSON.parse(row).info.id).join("");

function running(answer: () => Outcome = () => ({ status: "off" })) {
  const [moments, warnings]: [Moment[], string[]] = [[], []];
  const session = {
    get: async ({ path: { id } }: { path: { id: string } }) => ({
      data: { id, title: "", time: { created: 0 }, parentID: { inner: "child", child: "s" }[id] },
    }),
    messages: async () => ({ data: [] }),
  };
  const report = async (moment: Moment) => {
    moments.push(moment);
    return answer();
  };
  const host = { directory: "/work", client: { session } } as unknown as Host;
  const hooks = hooksFor(host, { report }, (warning) => warnings.push(warning));
  const info = (id: string, role: Info["role"], completed?: number): Info => ({
    id,
    role,
    sessionID: "s",
    time: { created: 0, completed },
  });
  return {
    hooks,
    moments,
    warnings,
    told: () => moments.map(({ event, rows }) => `${event} ${ids(rows)}`.trim()),
    async prompt(sessionID = "s") {
      const parts: Part[] = [];
      await hooks["chat.message"]({ sessionID }, { message: info("u", "user"), parts });
      return parts;
    },
    message: (...args: Parameters<typeof info>) =>
      hooks.event({ event: { type: "message.updated", properties: { info: info(...args) } } }),
    call(status: "running" | "error") {
      const part = { id: "p", sessionID: "s", messageID: "a", type: "tool", callID: "c", state: { status } };
      return hooks.event({ event: { type: "message.part.updated", properties: { part } } });
    },
    idle: () =>
      hooks.event({ event: { type: "session.status", properties: { sessionID: "s", status: { type: "idle" } } } }),
  };
}

test("an aborted turn ends only once its reply is whole, and closing waits for that report", async () => {
  const { hooks, moments, told, prompt, message, call, idle } = running();
  await prompt();
  await message("u", "user");
  await message("a", "assistant");
  await call("running");
  await hooks["tool.execute.before"]({ sessionID: "s", callID: "r", tool: "read" });
  await hooks["tool.execute.before"]({ sessionID: "s", callID: "c", tool: "server_tool" });
  void [idle(), call("error"), message("a", "assistant", 1)];
  await hooks.dispose();
  expect(told()).toEqual(["prompt", "rows u", "before u", "after u", "end ua"]);
  expect(moments.at(-1)?.rows?.at(-1)).toMatch(/"completed":1.*"status":"error"/);
});

test("a child session, however deep, is a subagent of its root", async () => {
  const { moments, prompt } = running();
  await prompt("inner");
  expect(moments).toMatchObject([{ agent: "opencode", cwd: "/work", id: "s", subagent: "inner" }]);
});

test("the notice is a synthetic part of the prompt", async () => {
  const reply = { session: "", author: "", dir: "", head: "", ties: [], notice: "News" };
  const { prompt } = running(() => ({ status: "recorded", reply }) as Outcome);
  expect(await prompt()).toMatchObject([{ synthetic: true, text: "<respool-notice>\nNews\n</respool-notice>" }]);
});

test("a fault is told once, and never thrown", async () => {
  const { hooks, warnings, prompt } = running(() => {
    throw new Error("Broken.");
  });
  await prompt();
  await prompt();
  expect(warnings).toEqual(["Respool's plugin failed: Broken."]);
  await expect(hooks.event({ event: { type: "message.updated" } as never })).resolves.toBeUndefined();
});
