import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { call, result, text } from "../support/blocks.ts";
import { read, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { browsing, textIn, ui } from "./browser.ts";

const { home, blank, open, start } = browsing(["--host-resolver-rules=MAP rebound.test 127.0.0.1"]);

/** Another site, on this machine, that notes who asks it for what. */
async function otherSite() {
  const asked: string[] = [];
  const server = createServer((request, reply) => {
    asked.push(request.url);
    reply.setHeader("content-type", "text/html").end("<title>other</title>");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { asked, url: `http://127.0.0.1:${server.address().port}` };
}

test("hostile markup in messages, names and files stays text, and loads nothing", async () => {
  const site = await otherSite();
  const tag = "<img src=x onerror=alert(1)>";
  const markup = [
    `<script>alert(1)</script>\n\n${tag} <iframe src="${site.url}/frame"></iframe>`,
    `<link rel=stylesheet href="${site.url}/css"><style>*{display:none}</style><meta http-equiv=refresh content="0;${site.url}">`,
    `![leak](${site.url}/pixel) [run](javascript:alert(1)) [page](data:text/html,x) [api](/v1/stop) [web](${site.url}/link)`,
    `| ${tag} |\n| - |\n| \`${tag}\` |\n\n\`\`\`${tag}\n${tag}\n\`\`\`\n\n\u202eesrever \x1b[2J`,
  ].join("\n\n");
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="alert(1)"><image href="${site.url}/svg"/></svg>`;
  const [dir, client] = [home.folder(), await home.connect()];
  const { session: id } = await client.init({ dir, name: tag });
  const session = client.session(id, { author: tag });
  await session.branch({ name: "<svg/onload=alert(1)>" });
  await session.append({ role: "user", content: markup });
  for (const content of [">".repeat(5000), "[".repeat(20_000), `${"- ".repeat(2000)}deep`])
    await session.append({ role: "assistant", content });
  await session.append({ role: "assistant", content: [call("c", tag, { [tag]: markup })] });
  write(dir, { [`${tag}.html`]: markup, "evil\u202egnp.svg": svg, "notes.md": markup, "a#b?c%2f\n.txt": "odd name\n" });
  const images = ["image/svg+xml", "text/html"].map((mediaType) => ({ type: "image", mediaType, data: btoa(svg) }));
  await session.append({ role: "tool", content: [result("c", markup), ...images, text("end")] });

  const { page, chat, files, dialog, timeline, row, press } = await open(client, id);
  const isInert = async () => {
    const live =
      "#page :is(script, iframe, style, link, meta, [onerror], [onload], img:not([src^='data:image/'], [src='icon.svg']))";
    expect(await page.locator(live).count()).toBe(0);
    const links = await page
      .locator("a:not([href^='#'])")
      .evaluateAll((all) => all.map((one) => `${one.href} ${one.rel}`));
    for (const link of links) expect(link).toMatch(/^http:\/\/127.0.0.1:\d+\/\S* noopener noreferrer/);
    expect(await page.locator("#page").innerText()).not.toMatch(/\u202e|[^\P{Cc}\n\t]/u);
  };
  await textIn(chat).toContain("An image that cannot be shown");
  await chat.locator(".tool > button").click();
  for (const part of [chat, timeline, files, page.locator(".top-bar")]) await textIn(part).toContain(tag);
  await textIn(chat).toMatch(/<script>alert\(1\)<\/script>.*\[image: leak\] run page api web.*\\u202eesrever \\x1b/s);
  await isInert();
  for (const [name, shows] of [
    ["notes.md", ".markdown"],
    ["evil\\u202egnp.svg", "img"],
    [`${tag}.html`, ".code"],
    ["a#b?c%2f\\n.txt", ".code"],
  ]) {
    await files.locator(".tree").getByRole("button", { name }).click();
    await textIn(files.locator(".file-head .path")).toBe(name);
    await files.locator(`.viewer ${shows}`).first().waitFor();
    await isInert();
  }
  await textIn(files.locator(".code")).toBe("odd name");
  await row("Start").click();
  await textIn(chat).toContain("Nothing has been said");
  await press("r");
  await textIn(dialog).toContain(`${tag}.html`);
  await isInert();
  await press("Escape");
  await press("s");
  await textIn(page.locator(".session-card").first()).toContain(tag);
  await isInert();
  expect(site.asked).toEqual([]);
});

test("the policy holds even for code that runs in the page", async () => {
  const [site, { client }] = [await otherSite(), await start()];
  const page = await blank();
  await page.goto((await client.ui()).url);
  const outcomes = await page.evaluate(async (url) => {
    const tries = [
      async () => void document.body.insertAdjacentHTML("beforeend", "<b>markup</b>"),
      () => fetch(url, { mode: "no-cors" }),
      () => Object.assign(new Image(), { src: url }).decode(),
    ];
    return (await Promise.allSettled(tries.map((attempt) => attempt()))).map(({ status }) => status);
  }, site.url);
  expect([outcomes, site.asked]).toEqual([["rejected", "rejected", "rejected"], []]);
});

test("the link of `respool ui` logs in once, and the owner's token never reaches the browser", async () => {
  const { dir, turn } = await start();
  const { reply } = await turn("hello", {});
  const { url } = await home.json(["ui"], { cwd: dir });
  const owner = JSON.parse(read(home.home, "daemon.json")).token;
  const page = await blank();
  const seen = [url];
  page.on("request", (request) => seen.push(JSON.stringify([request.url(), request.headers()])));
  await page.goto(url);
  await ui(page).isAt(reply);
  expect(page.url()).not.toContain("code=");
  expect(`${seen}${await page.evaluate(() => JSON.stringify(localStorage))}`).not.toContain(owner);

  const [sameBrowser, stranger] = [await page.context().newPage(), await blank()];
  await sameBrowser.goto(url);
  await ui(sameBrowser).isAt(reply);
  await stranger.goto(url);
  await textIn(stranger.locator("#page")).toContain("That link has been used");
  await stranger.goto((await home.json(["ui"], { cwd: dir })).url);
  await ui(stranger).isAt(reply);
});

test("a tab whose token is refused leaves alone the newer login of another tab", async () => {
  const { client, id, turn } = await start();
  const { reply } = await turn("hello", {});
  const { page, isAt } = await open(client, id);
  await isAt(reply);
  const newer = await page.context().newPage();
  await newer.goto((await client.ui({ session: id })).url);
  await ui(newer).isAt(reply);

  await page.route("**/v1/**", (route) => route.continue({ headers: { authorization: "Bearer expired" } }));
  await textIn(page.locator("#page")).toContain("The login has expired");
  await newer.reload();
  await ui(newer).isAt(reply);
});

test("another site cannot drive the daemon or frame the page, even with the owner's token", async () => {
  const [site, { client, id, session }] = [await otherSite(), await start()];
  const { token } = JSON.parse(read(home.home, "daemon.json"));
  const page = await blank();
  const attack = ([base, path, bearer]: string[]) =>
    fetch(base + path, {
      method: "POST",
      headers: { authorization: `Bearer ${bearer}` },
      body: '{"role":"user","content":"in"}',
    }).then(
      ({ status }) => status,
      () => "blocked",
    );
  const path = `/v1/sessions/${id}/messages`;
  await page.goto(site.url);
  expect(await page.evaluate(attack, [client.url, path, token])).toBe("blocked");
  const { sync } = await session.share();
  const socket = (url: string) =>
    new Promise((done) =>
      Object.assign(new WebSocket(url), { onopen: () => done("open"), onerror: () => done("refused") }),
    );
  expect(await page.evaluate(socket, sync)).toBe("refused");
  await page.setContent(`<iframe src="${(await client.ui()).url}"></iframe>`);
  expect(await page.frameLocator("iframe").locator("#page").count()).toBe(0);

  const rebound = await page.goto(`http://rebound.test:${new URL(client.url).port}/ui/`);
  expect([rebound.status(), await page.evaluate(attack, ["", path, token])]).toEqual([403, 403]);
  expect((await session.status()).messages).toBe(0);
});

test("an empty home, a lost daemon, an unknown point and a removed session each say so", async () => {
  const own = new TestHome();
  const { page, row, press } = await open(await own.connect());
  await textIn(page.locator("#page")).toContain("No sessions yet");
  const { id, dir, turn } = await start({ "a.txt": "a" }, own);
  await turn("before the stop", {});
  await textIn(page.locator(".session-card")).toMatch(
    new RegExp(`${dir}.*agent.*4 messages · [\\d.]+ k?B.*Not shared`, "s"),
  );
  await press("ArrowDown");
  await press("Enter");
  await row("Did it: before the stop").waitFor();

  await own.kill();
  await textIn(page.getByRole("alert")).toContain("Disconnected");
  expect(await row("Did it: before the stop").isVisible()).toBe(true);
  await own.run(["append", "--role", "user", "after the stop"], { cwd: dir });
  await row("after the stop").waitFor();
  await textIn(page.getByRole("alert")).toBe("");

  await page.goto(`${page.url()}?at=nowhere`);
  await textIn(page.getByRole("alert")).toContain('No op, label or branch is called "nowhere"');
  await (await own.connect()).removeSession(id);
  await textIn(page.getByRole("alert")).toContain("There is no session");
});
