import { responseItems } from "../../context/responses.ts";
import { dateOf } from "../../json.ts";
import { uuidOf, type Writer } from "../../write/fresh.ts";
import { isCodexHeader } from "./read.ts";

export const codexWriter: Writer = {
  provider: "openai",
  header: {
    accepts: isCodexHeader,
    write: ({ seed, time, cwd }) => ({
      timestamp: dateOf(time),
      type: "session_meta",
      payload: { id: uuidOf(seed), timestamp: dateOf(time), cwd, originator: "respool", cli_version: "0.0.0" },
    }),
  },
  *rows(messages): Generator<object> {
    for (const message of messages) {
      // Codex has a system prompt of its own, and gives further instructions as the developer.
      const role = message.role === "system" && { role: "developer" };
      for (const item of responseItems(message))
        yield { timestamp: dateOf(message.time), type: "response_item", payload: { ...item, ...role } };
    }
  },
};
