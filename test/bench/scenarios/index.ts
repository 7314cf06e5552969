import type { Scenario } from "../scenario.ts";
import { checkpoint } from "./checkpoint.ts";
import { firstCapture } from "./first-capture.ts";
import { hook } from "./hook.ts";
import { livePeers } from "./live-peers.ts";
import { manyAgents } from "./many-agents.ts";
import { message } from "./message.ts";
import { offline } from "./offline.ts";
import { rewind } from "./rewind.ts";
import { worktree } from "./worktree.ts";

/** In the order they run. Each also runs by itself. */
export const SCENARIOS: Scenario[] = [
  firstCapture,
  checkpoint,
  rewind,
  worktree,
  hook,
  message,
  livePeers,
  manyAgents,
  offline,
];
