import type { Scenario } from "../scenario.ts";
import { append } from "./append.ts";
import { checkpoint } from "./checkpoint.ts";
import { command } from "./command.ts";
import { contextFs } from "./contextfs.ts";
import { firstCapture } from "./first-capture.ts";
import { history, million } from "./history.ts";
import { hook } from "./hook.ts";
import { hub } from "./hub.ts";
import { livePeers } from "./live-peers.ts";
import { longSync } from "./long-sync.ts";
import { manyAgents } from "./many-agents.ts";
import { manyChanges } from "./many-changes.ts";
import { message } from "./message.ts";
import { offline } from "./offline.ts";
import { otherSession } from "./other-session.ts";
import { restart } from "./restart.ts";
import { rewind } from "./rewind.ts";
import { sameSize } from "./same-size.ts";
import { largeFile, storeSize } from "./store-size.ts";
import { timeline } from "./timeline.ts";
import { worktree } from "./worktree.ts";

/** In the order they run. Each also runs by itself. */
export const SCENARIOS: Scenario[] = [
  firstCapture,
  checkpoint,
  rewind,
  sameSize,
  command,
  manyChanges,
  restart,
  otherSession,
  append,
  contextFs,
  storeSize,
  largeFile,
  worktree,
  history,
  million,
  timeline,
  longSync,
  hook,
  message,
  livePeers,
  manyAgents,
  offline,
  hub,
];
