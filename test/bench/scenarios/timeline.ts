import assert from "node:assert/strict";
import { connect, stopDaemon } from "@respool/client";
import { openEngine } from "@respool/engine";
import type { Browser, Page } from "playwright-core";
import { findChromium, launchChromium } from "../../../scripts/lib/chromium.ts";
import { count, timed } from "../../../scripts/lib/figures.ts";
import { DAEMON_SCRIPT, type Scratch } from "../../../scripts/lib/scratch.ts";
import { recordLongSession } from "../../support/long-session.ts";
import { interleaveMany } from "../interleave.ts";
import type { Row } from "../row.ts";
import type { Scenario } from "../scenario.ts";
import { flushDisk } from "../settle.ts";

const [LONG, SHORT] = [100_000, 1000];

const NOTE =
  "The timeline opens in a new, empty Chromium profile. Its clock runs from following a link until the graph, the " +
  "conversation, the tree, the diff and the context bar are all drawn. A first opening follows a start of the daemon.";

/** All that an open timeline shows. */
const PARTS = [
  ".row[aria-selected=true]",
  ".message",
  ".tree .entry",
  ".viewer :is(.code-line, .empty)",
  ".strip path",
];

interface Side {
  name: string;
  home: string;
  session: string;
}

/** Opening and scrubbing a long session in real Chromium, against a short one. */
export const timeline: Scenario = {
  name: "timeline",
  runsOn: "no tree",
  extra: true,
  async run({ scratch, rounds, notes }): Promise<Row[]> {
    if (!findChromium()) {
      notes.add("The timeline was not measured, since Chromium is not on PATH.");
      return [];
    }
    const sides = [await record(scratch, LONG), await record(scratch, SHORT)];
    await flushDisk(scratch.root);
    const browser = await launchChromium();
    try {
      const samplesOf = await interleaveMany(sides, { warmUps: 1, rounds: rounds ?? 11 }, async (side) => {
        await stopDaemon(side.home);
        return { first: await visit(browser, side), again: await visit(browser, side) };
      });
      notes.add(NOTE);
      const targets = [{ atMostTimes: 1.5 }];
      const size = `${count(LONG)} ops`;
      return [
        { work: `First opening of the timeline, ${size}`, samples: samplesOf(({ first }) => first.open), targets },
        { work: `Opening it again, ${size}`, samples: samplesOf(({ again }) => again.open), targets },
        { work: `Scrubbing to its first quarter, ${size}`, samples: samplesOf(({ first }) => first.scrub) },
      ];
    } finally {
      await browser.close();
      for (const { home } of sides) await stopDaemon(home);
    }
  },
};

async function record(scratch: Scratch, ops: number): Promise<Side> {
  const home = scratch.home();
  const engine = await openEngine({ home });
  const { id } = await recordLongSession(engine, scratch.folder("work"), ops).finally(() => engine.close());
  return { name: ops === SHORT ? `Respool, at ${count(ops)} ops` : "Respool", home, session: id };
}

async function visit(browser: Browser, { home, session }: Side): Promise<{ open: number; scrub: number }> {
  const client = await connect({ home, script: DAEMON_SCRIPT });
  const api = client.session(session);
  // This also has the checkout take in the recorded ops, which an agent's own calls would have done.
  const { head } = await api.status();
  const { url } = await client.ui({ session });
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const open = await timed(async () => {
    await page.goto(url, { waitUntil: "commit" });
    await drawn(page, ".messages[data-at]");
  });
  assert.equal(
    await page.locator(".messages").getAttribute("data-at"),
    (await api.branches()).branches[0]?.head ?? head,
  );

  const slider = page.locator(".track input");
  const rank = Math.round(Number(await slider.getAttribute("max")) / 4);
  const { op } = await api.point({ rank });
  const scrub = await timed(async () => {
    await slider.fill(String(rank));
    await drawn(page, `.messages[data-at="${op.id}"]`);
  });
  await page.close();
  return { open: open.ms, scrub: scrub.ms };
}

/** Polled in the page at each frame, since a locator looks ever more rarely. */
async function drawn(page: Page, conversation: string): Promise<void> {
  const has = (selector: string): string => `document.querySelector(${JSON.stringify(selector)})`;
  const isDrawn = [...[conversation, ...PARTS].map(has), `!${has(".loading, [aria-busy=true]")}`].join(" && ");
  await page.evaluate(
    `new Promise((done) => { const look = () => ${isDrawn} ? done() : requestAnimationFrame(look); look(); })`,
  );
}
