import { Option } from "commander";
import { openInBrowser } from "../browser.ts";
import type { Definition } from "../command.ts";
import { linkLines, timelineLink } from "../timeline-link.ts";

export const definition: Definition<[ref?: string], { open: boolean }> = {
  summary: "Open this session's timeline in a browser",
  description:
    "Opens a page, served by the daemon, on which you can scrub through the session, see the conversation and the " +
    "files at any point, rewind, compact and review. Outside a recorded folder it opens the list of sessions.\n\n" +
    "The link holds a code that logs in once. What you do there is done as --author. With --json or --no-open it only " +
    "gives the link. BROWSER names the program to open it with.",
  arguments: { "[ref]": "the point to show (default: the newest, as it comes)" },
  options: [new Option("--no-open", "only print the link")],
  examples: [
    ["respool ui", "see this folder's session"],
    ["respool ui HEAD~4 --no-open", "a link to one point"],
  ],
  async run(cli, [ref], { open }) {
    await cli.pinCurrent();
    const at =
      ref === undefined ? undefined : await cli.withSession((session, options) => session.point({ at: ref }, options));
    const link = await timelineLink(cli, cli.sessionId);
    const place = Object.entries({ branch: cli.branch, at: at?.op.id }).filter(([, value]) => value !== undefined);
    const url = link.url + place.map(([name, value = ""]) => `&${name}=${encodeURIComponent(value)}`).join("");
    const reply = { ...link, url };
    const isOpened = open && !cli.json && (await openInBrowser(url));
    return { reply, lines: linkLines(isOpened ? "Opening the timeline." : "Open the timeline in a browser.", reply) };
  },
};
