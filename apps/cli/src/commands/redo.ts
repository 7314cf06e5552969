import type { Definition } from "../command.ts";
import { step } from "../moves/step.ts";

export const definition: Definition = {
  summary: "Take back your latest undo",
  description:
    "Takes back your latest undo on this branch. As in an editor, a new rewind, merge or rewrite leaves nothing to redo.",
  examples: [["respool redo", "make the undone rewind again"]],
  run: (cli) => step(cli, "redo"),
};
