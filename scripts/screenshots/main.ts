import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { Page } from "playwright-core";
import { launchChromium } from "../lib/chromium.ts";
import { runMain, userPath } from "../lib/command-line.ts";
import { ROOT } from "../lib/programs.mjs";
import { Scratch } from "../lib/scratch.ts";
import { PERSON } from "./actor.ts";
import { playShowcase } from "./showcase.ts";
import { importedViews, type View, viewsOf } from "./views.ts";

const USAGE = `Usage: npm run screenshots -- [--all FOLDER] [--import FILE]

Plays a scripted session of three agents, and photographs its timeline for the README.

  --all FOLDER    put a picture of every view there instead, wide and narrow, light and dark
  --import FILE   with --all, also of this transcript`;

const WINDOWS = {
  "wide-dark": { viewport: { width: 1440, height: 900 }, colorScheme: "dark" },
  "wide-light": { viewport: { width: 1440, height: 900 }, colorScheme: "light" },
  "narrow-light": { viewport: { width: 390, height: 800 }, colorScheme: "light" },
} as const;

await runMain(USAGE, async () => {
  const options = { all: { type: "string" }, import: { type: "string" }, help: { type: "boolean" } } as const;
  const { values } = parseArgs({ options });
  if (values.help) return console.log(USAGE);
  const scratch = new Scratch("screenshots");
  const [{ client }, away] = [await scratch.daemon(), await scratch.daemon()];
  const showcase = await playShowcase(client, away.client, scratch.root);
  const browser = await launchChromium();

  const shoot = async (view: View, window: object, file: string): Promise<void> => {
    const page = await browser.newPage(window);
    const { url } = await client.ui({ session: view.session, author: PERSON });
    await page.goto(url.replace("?", `${view.path ?? ""}?`) + (view.query ? `&${view.query}` : ""));
    await settled(page);
    await view.prepare?.(page, () => settled(page));
    await settled(page);
    // A picture should not show where the scratch folder was.
    await page.locator(".dir").evaluateAll((all) => all.map((one) => one.replaceChildren("~/tea-shop")));
    await page.screenshot({ path: file, animations: "disabled" });
    await page.close();
    console.log(file);
  };
  try {
    if (values.all === undefined) {
      const window = { ...WINDOWS["wide-dark"], viewport: { width: 1440, height: 940 }, deviceScaleFactor: 1.5 };
      return await shoot(
        { session: showcase.id, query: `at=${showcase.edit}` },
        window,
        join(ROOT, "docs/timeline.png"),
      );
    }
    await showcase.finish();
    const imported = values.import && (await client.import({ file: userPath(values.import), author: PERSON }));
    const folder = userPath(values.all);
    mkdirSync(folder, { recursive: true });
    for (const [name, view] of Object.entries({
      ...viewsOf(showcase),
      ...(imported && importedViews(imported.session)),
    }))
      for (const [size, window] of Object.entries(WINDOWS))
        await shoot(view, window, join(folder, `${name}-${size}.png`));
  } finally {
    await browser.close();
    scratch.close();
  }
});

/** Waits until nothing has been loading for a moment. */
async function settled(page: Page): Promise<void> {
  await page.locator(".top-bar").waitFor();
  for (let calm = 0; calm < 3; await page.waitForTimeout(100))
    calm = (await page.locator(".loading, [aria-busy=true]").count()) > 0 ? 0 : calm + 1;
}
