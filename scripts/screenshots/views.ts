import type { Page } from "playwright-core";
import type { Showcase } from "./showcase.ts";

/** A state of the page, by its address and what is then done on it. */
export interface View {
  session?: string;
  path?: string;
  query?: string;
  prepare?(page: Page, settled: () => Promise<void>): Promise<unknown>;
}

export function viewsOf({ id: session, early, blunder, edit }: Showcase): Record<string, View> {
  const at = (point: string, prepare?: View["prepare"], more = ""): View => ({
    session,
    query: `at=${point}${more}`,
    prepare,
  });
  return {
    sessions: {},
    head: { session },
    rewound: at(blunder, (page) => page.keyboard.press("o")),
    conversation: at(edit, (page) => pane(page, "Conversation")),
    origin: at(edit, async (page) => {
      await pane(page, "Files");
      await page.locator(".code-line.added").first().click();
    }),
    image: at(edit, (page) => pane(page, "Files"), "&file=public/logo.svg"),
    compare: at(edit, (page) => pane(page, "Files"), `&vs=${early}`),
    rewind: at(early, async (page) => {
      await page.keyboard.press("r");
      await page.getByRole("dialog").getByRole("button", { name: "discount.ts" }).click();
    }),
    revert: at(edit, (page) => page.keyboard.press("v")),
    branch: at(edit, (page) => page.keyboard.press("b")),
    compact: { session, prepare: compacting },
    search: { session, prepare: (page) => searching(page, "discount") },
    keys: { session, prepare: (page) => page.keyboard.press("?") },
    review: { session, path: "/review", query: "source=agent/tester" },
    conflict: { session, path: "/conflicts" },
    missing: { session, query: "at=nowhere" },
  };
}

export function importedViews(session: string): Record<string, View> {
  const back = async (page: Page, settled: () => Promise<void>): Promise<void> => {
    await page.getByRole("slider", { name: "Scrub" }).click();
    await settled();
  };
  return {
    imported: { session, prepare: back },
    "imported-conversation": {
      session,
      async prepare(page, settled) {
        await back(page, settled);
        await pane(page, "Conversation");
        await page.locator(".tool > button").last().click();
      },
    },
    "imported-compact": { session, prepare: compacting },
  };
}

/** A wide window shows every pane anyway. */
async function pane(page: Page, name: string): Promise<void> {
  const choice = page.getByRole("radio", { name, exact: true });
  if (await choice.isVisible()) await choice.check();
}

async function compacting(page: Page): Promise<void> {
  const strip = page.locator(".strip");
  const { width = 0 } = (await strip.boundingBox()) ?? {};
  await strip.dragTo(strip, { sourcePosition: { x: 0.2 * width, y: 8 }, targetPosition: { x: 0.5 * width, y: 8 } });
  await page.getByRole("button", { name: "Compact", exact: true }).click();
}

async function searching(page: Page, words: string): Promise<void> {
  await page.keyboard.press("/");
  await page.getByRole("textbox").fill(words);
}
