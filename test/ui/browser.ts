import type { Client } from "@respool/client";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "../../scripts/lib/chromium.ts";
import { call, result } from "../support/blocks.ts";
import { write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";

export const PERSON = "reader";

/** A daemon and a real Chromium for one file's tests. */
export function browsing(args: string[] = []) {
  const home = new TestHome(undefined, afterAll);
  let browser: Browser;
  beforeAll(async () => {
    [browser] = await Promise.all([launchChromium(args), home.connect()]);
    return () => browser.close();
  });

  /** A page in a new profile. */
  const blank = async (options: BrowserContextOptions = {}) => {
    const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
    onTestFinished(() => context.close());
    return context.newPage();
  };

  /** Follows a new link. The test fails if the page throws, breaks its policy, or asks anyone but the daemon. */
  const open = async (client: Client, session?: string, query = "", options?: BrowserContextOptions) => {
    const page = await blank(options);
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(`${error}`));
    page.on("dialog", (dialog) => faults.push(`A dialog: ${dialog.message()}`));
    page.on("console", (line) => /Content.Security|Trusted/i.test(line.text()) && faults.push(line.text()));
    page.on(
      "request",
      (sent) => sent.url().startsWith(`${client.url}/`) || sent.url().startsWith("data:") || faults.push(sent.url()),
    );
    onTestFinished(() => expect(faults).toEqual([]));
    await page.goto((await client.ui({ session, author: PERSON })).url + query);
    return ui(page);
  };

  /** Starts a session. `turn` plays a prompt, a tool call that writes these files, and a reply. */
  const start = async (files: Record<string, string | Uint8Array> = {}, inHome = home) => {
    const started = await inHome.start(files);
    const session = started.client.session(started.id, { checkout: started.dir, author: "agent" });
    return { ...started, session, turn: turns(session, started.dir) };
  };
  return { home, blank, open, start };
}

let calls = 0;

export function turns(session: ReturnType<Client["session"]>, dir: string) {
  return async (asked: string, files: Parameters<typeof write>[1], said = `Did it: ${asked}`) => {
    const id = `call${++calls}`;
    const { op: prompt } = await session.append({ role: "user", content: asked });
    await session.append({ role: "assistant", content: [call(id, "bash", { command: `make ${id}` })] });
    write(dir, files);
    const { op: answer } = await session.append({ role: "tool", content: [result(id)] });
    return { prompt, answer, reply: (await session.append({ role: "assistant", content: said })).op };
  };
}

/** The page's parts, by the names that a reader would know them by. */
export function ui(page: Page) {
  const region = (name: string) => page.getByRole("region", { name, exact: true });
  const dialog = page.getByRole("dialog");
  return {
    page,
    dialog,
    timeline: region("Timeline"),
    chat: region("Conversation"),
    files: region("Files"),
    context: region("Context"),
    toast: page.locator(".toast"),
    row: (text: string | RegExp) => page.getByRole("listbox").getByRole("option", { name: text }),
    chosen: page.getByRole("listbox").getByRole("option", { selected: true }),
    button: (name: string) => page.getByRole("button", { name, exact: true }),
    confirm: (name: string) => dialog.getByRole("button", { name, exact: true }).click(),
    /** Waits until the conversation on show is that of this point. */
    isAt: (op: string) => page.locator(`.messages[data-at="${op}"]`).waitFor({ state: "attached" }),
    press: (key: string) => page.keyboard.press(key),
  };
}

/** Keeps back the page's requests to matching addresses. What it gives waits for the first, and then lets them all go. */
export async function hold(page: Page, address: string) {
  let [arrive, release] = [() => {}, () => {}];
  const arrived = new Promise<void>((resolve) => (arrive = resolve));
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route(address, async (route) => {
    arrive();
    await released;
    await route.continue();
  });
  return () => arrived.then(release);
}

/** Polls the text of whatever a locator finds, until the matcher that follows holds. */
export function textIn(locator: ReturnType<Page["locator"]>) {
  return expect.poll(async () => (await locator.allInnerTexts()).join("\n"));
}
