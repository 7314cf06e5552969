import type { Definition } from "../command.ts";
import { mergeScene } from "../demo/merge-scene.ts";
import { suggestionLines } from "../demo/next-steps.ts";
import { rewindScene } from "../demo/rewind-scene.ts";
import type { Scene, SceneReport } from "../demo/scene.ts";
import { bold, type Text } from "../terminal/text.ts";
import { linkLines, timelineLink } from "../timeline-link.ts";

const SCENES: Scene[] = [rewindScene, mergeScene];

export const definition: Definition = {
  summary: "Watch a session being rewound, and offline work being merged",
  description:
    "Plays a scripted agent's session in a new scratch folder, rewinds it over HTTP, and shows chat and files " +
    "before and after. Then two agents with a daemon each edit one file offline, and sync.\n\n" +
    "Your daemon and its two scratch folders stay, so that you can go on from there. The second daemon is stopped " +
    "and removed, and nothing is left shared. It ends with a link to the timeline.",
  examples: [["respool demo", "it needs no model, no key and no terminal"]],
  async run(cli) {
    const say = (...lines: Text[]): Promise<void> => (cli.json ? Promise.resolve() : cli.out.print(lines));
    const reports: SceneReport[] = [];
    for (const scene of SCENES) {
      await say(bold(scene.title), "");
      reports.push(await scene.play(cli, say));
      await say("");
    }
    const { url } = await cli.client();
    const next = reports.flatMap((report) => report.next);
    const link = await timelineLink(cli, reports[0]?.facts.session);
    return {
      reply: { url, timeline: link.url, scenes: reports.map((report) => report.facts) },
      lines: [...suggestionLines(next, url), "", ...linkLines("See it all on the timeline.", link)],
    };
  },
};
