import { setImmediate } from "node:timers/promises";
import { within } from "@respool/agents/within";
import { connect } from "@respool/client";
import type { Extension } from "../extension.ts";
import type { Recording } from "../recording.ts";
import { say, sayFailure } from "../ui/say.ts";
import { counted } from "../ui/text.ts";
import { arrange } from "./arrange.ts";
import { summariseOnlyWhatHolds } from "./compaction.ts";
import { type Item, itemsOf, lineOf } from "./line.ts";
import { mend } from "./mend.ts";
import { Signatures } from "./signatures.ts";
import { type View, viewAt } from "./view.ts";

/** Milliseconds that a request waits for the log's conversation. */
const PATIENCE = 5000;

/** Makes the log's conversation the one that Pi's model sees, and the one that Pi summarises. */
export function followLog(extension: Extension): void {
  const { pi } = extension;
  const signatures = new Signatures();
  let view: View | undefined;
  let toldOfDifference = "";

  /** Without the daemon, the last view stands. */
  async function look(recording: Recording): Promise<void> {
    const { place, status, home, ties } = recording;
    if (!place || status !== "recorded") return;
    try {
      view = await within(PATIENCE, async (signal) => {
        const session = recording.sessionOn(await connect({ home }));
        return viewAt({ session, author: place.author, head: place.head, own: new Set(ties.values()) }, view, {
          signal,
        });
      });
    } catch (error) {
      sayFailure(recording.ctx, error);
    }
  }

  pi.on(
    "context",
    extension.handler(async (recording, { messages }, ctx) => {
      // Older versions of Pi make their entries from a queue of events, which this lets run.
      await setImmediate();
      const outcome = await recording.report("rows", { tell: "files" });
      if (outcome.status === "off") return undefined;
      const notice = outcome.status === "recorded" && outcome.reply.notice;
      if (notice) recording.store("respool-notice", { text: notice });
      await look(recording);

      const { sessionManager } = ctx;
      const line = lineOf(sessionManager.getBranch());
      const items = itemsOf(messages, line);
      const arranged = view
        ? arrange(view, { items, line, entries: sessionManager.getEntries(), ties: recording.ties })
        : items;
      const difference = differenceOf(items, arranged);
      // Pi shows only the last of several lines in a row.
      const news = [notice, difference !== toldOfDifference && difference].filter(Boolean).join("\n\n");
      if (news) say(ctx, news);
      toldOfDifference = difference;

      const [own, wanted] = [items, arranged].map((list) => list.map(({ message }) => message)) as [Messages, Messages];
      const sent = signatures.withoutStale(isSame(wanted, messages) ? wanted : mend(wanted), own);
      return isSame(sent, messages) ? undefined : { messages: sent };
    }),
  );
  pi.on(
    "message_end",
    extension.handler(async (_, { message }) => {
      if (message.role === "assistant") signatures.heard(message);
    }),
  );
  pi.on(
    "session_before_compact",
    extension.handler(async (recording, event, ctx) => {
      await recording.report("rows");
      await look(recording);
      if (view) summariseOnlyWhatHolds(event, view, { entries: ctx.sessionManager.getEntries(), ties: recording.ties });
    }),
  );
  pi.on(
    "session_compact",
    extension.handler(async (recording) => {
      view = undefined;
      await recording.report("rows");
      await look(recording);
    }),
  );
  pi.on(
    "session_tree",
    extension.handler(async () => {
      view = undefined;
    }),
  );
}

type Messages = Item["message"][];

function isSame(a: Messages, b: Messages): boolean {
  return a.length === b.length && a.every((message, index) => message === b[index]);
}

/** Pi's screen shows its own line, so the user is told how the request differs. Empty if it does not. */
function differenceOf(shown: Item[], sent: Item[]): string {
  const isShown = new Set(shown);
  const same = sent.filter((item) => isShown.has(item)).length;
  const [gone, more] = [shown.length - same, sent.length - same];
  const parts = [
    gone > 0 && `without ${counted(gone, "message")} shown here`,
    more > 0 && `with ${more} not shown here`,
  ];
  return gone + more === 0 ? "" : `The model sees Respool's conversation: ${parts.filter(Boolean).join(", and ")}.`;
}
