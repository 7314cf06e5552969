import { expect, test } from "vitest";
import { soakKills } from "./kills.ts";
import { growing } from "./memory.ts";
import { soakPeers } from "./peers.ts";

// Each of these throws at the first fault that it finds.
const LONG = 600_000;

test("nothing is lost in three dozen kills under load", { timeout: LONG }, async () => {
  const { kills, inFlight, cutMoves } = await soakKills(1, 36);
  expect(kills.total).toBe(36);
  for (const name of ["append", "rewind", "gc"]) expect(inFlight.of(name)).toBeGreaterThan(0);
  expect(cutMoves).toBeGreaterThan(0);
});

test("three daemons agree after kills, cuts and stalls, and a leak in them is noticed", { timeout: LONG }, async () => {
  const { faults, usage } = await soakPeers({ seed: 1, steps: 160, kills: 3, history: 100, leak: 1_000_000 });
  expect(Math.min(faults.of("cuts"), faults.of("stalls"))).toBeGreaterThan(0);
  for (const [, quarters] of usage) expect(growing(quarters)).toEqual(["resident", "live"]);
});
