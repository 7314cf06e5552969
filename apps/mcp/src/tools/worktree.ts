import { z } from "zod";
import { pageOfList, readOn } from "../bounds.ts";
import { badInput, name, offset, ref } from "../inputs.ts";
import { type Tool, tool } from "../tool.ts";

const FIELDS: Record<"add" | "list" | "remove", string[]> = { add: ["name", "from"], list: [], remove: ["name"] };

export const worktree: Tool = tool({
  description:
    "Give other work a folder of its own. `add` checks the new branch `agent/<name>` out beside this folder; it runs " +
    "nothing, and you stay where you are. `remove` captures that folder and deletes it, and its branch stays, to be " +
    "merged. It never deletes ignored files. `list` gives each worktree's folder and branch.",
  effect: "replaces",
  input: {
    action: z.enum(["add", "list", "remove"]),
    name: name.optional().describe("The worktree. `add` and `remove` need it."),
    from: ref.optional().describe("With `add`: where the branch starts. Defaults to the present."),
    offset,
  },
  onlyReads: ({ action }) => action === "list",
  async run({ action, offset, ...given }, { session, options }) {
    const stray = Object.keys(given).find((field) => !FIELDS[action].includes(field));
    if (stray) throw badInput(`The action \`${action}\` takes no \`${stray}\`.`);
    if (action === "list") {
      const { items: worktrees, next } = pageOfList((await session.worktrees(options)).worktrees, offset);
      const lines = worktrees.map(
        ({ name, branch, dir, missing }) => `${name}: ${branch}, in ${dir}${missing ? ", which was deleted" : ""}`,
      );
      return { reply: { worktrees, next }, lines: lines.length > 0 ? lines : ["No worktrees."], notes: readOn(next) };
    }
    const { name, from } = given;
    if (name === undefined) throw badInput(`The action \`${action}\` needs the worktree's \`name\`.`);
    if (action === "add") {
      const reply = await session.addWorktree({ name, from }, options);
      return { reply, lines: [`Made worktree ${name} in ${reply.dir}, on branch ${reply.branch}.`] };
    }
    const reply = await session.removeWorktree(name, {}, options);
    return {
      reply,
      lines: [`Removed worktree ${reply.name}. Its work is on ${reply.branch}.`],
      notes: reply.left ? [`${reply.dir} is still there: something in it changed, or could not be deleted.`] : [],
    };
  },
});
