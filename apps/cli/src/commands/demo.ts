import type { Definition } from "../command.ts";
import { suggestionLines } from "../demo/next-steps.ts";
import { rewindScene } from "../demo/rewind-scene.ts";
import type { Scene, SceneReport } from "../demo/scene.ts";
import { bold, type Text } from "../terminal/text.ts";

const SCENES: Scene[] = [rewindScene];

export const definition: Definition = {
  summary: "Watch a short session being recorded and rewound",
  description:
    "Plays a scripted agent's session in a new scratch folder, rewinds it over HTTP, and shows chat and files " +
    "before and after. The folder and the daemon stay, so that you can go on from there.",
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
    return { reply: { url, scenes: reports.map((report) => report.facts) }, lines: suggestionLines(next, url) };
  },
};
