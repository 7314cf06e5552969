import { Option } from "commander";
import type { Invocation } from "../../invocation.ts";
import type { Text } from "../../terminal/text.ts";
import { misuse } from "../../usage.ts";
import { counted } from "../../views/words.ts";

export const YES = (): Option => new Option("-y, --yes", "do not ask; needed with --json, or with no terminal");

/** Shows what would go, and asks. Where nobody can be asked, it refuses. */
export async function confirmRemoval(cli: Invocation, command: string, count: number, preview: Text[]): Promise<void> {
  const what = counted(count, "session");
  if (!cli.interactive) throw misuse(command, `Removing ${what} cannot be undone, so it needs --yes.`);
  await cli.err.print(preview);
  await (await import("../../terminal/prompts.ts")).requireYes(cli, `Remove ${what} for good? This cannot be undone.`);
}
