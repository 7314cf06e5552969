import type { ShareBody, ShareReply } from "@respool/client";
import { cancelled, type Invocation } from "./invocation.ts";
import { isRefusal } from "./moves/questions.ts";
import { indented } from "./terminal/layout.ts";
import { heldRow } from "./views/held.ts";
import { counted } from "./views/words.ts";

/** Shares. If the history has files that look like secrets and someone can be asked, it lists them and asks. */
export async function shareWithConsent(cli: Invocation, body: ShareBody): Promise<ShareReply> {
  const share = (decision: ShareBody): Promise<ShareReply> =>
    cli.withSession((session, options) => session.share({ ...body, ...decision }, options));
  if (!cli.interactive) return share({});
  await cli.pinCurrent();
  try {
    return await share({});
  } catch (error) {
    if (!isRefusal(error, ["SECRETS_FOUND"])) throw error;
  }
  const { held } = await cli.withSession((session, options) => session.screen({ allow: body.allow }, options));
  await cli.err.print([
    `The invite would reach ${counted(held.length, "file")} that may hold secrets, now or in the history:`,
    ...indented(held.map(heldRow)),
  ]);
  const answer = await (await import("./terminal/prompts.ts")).choose(cli, "What should peers get?", [
    ["hold", "Hold them back: peers see their names, and not their content"],
    ["send", "Send them, with all their past and later versions"],
    ["cancel", "Cancel: make no invite"],
  ]);
  if (answer === "cancel") throw cancelled();
  // One that has appeared meanwhile was not agreed to, and is held back either way.
  const agreed = answer === "send" ? held.map(({ path }) => path) : [];
  return share({ holdBack: true, allow: [...(body.allow ?? []), ...agreed] });
}
