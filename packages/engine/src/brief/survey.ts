import {
  allRevertedBy,
  effectOf,
  type History,
  type Lineage,
  messageIn,
  type OpId,
  type Point,
  Story,
  shownEntries,
} from "@respool/model";

/** How far back a brief looks, in ops and in messages. */
const MOST_OPS = 5000;
const WITH_REWOUND: Lineage = { part: "files", behind: ["session.rewound"] };

/** What stands at a point and what was taken back, each newest first. Messages go by the op that holds them. */
export interface Survey {
  /** The conversation's prompts and summaries. */
  asked: Set<OpId>;
  /** Prompts that a rewind took out of it. */
  unasked: Set<OpId>;
  edits: Map<OpId, Point>;
  undone: Map<OpId, { edit: Point; how: "rewound" | "reverted" | "undone" }>;
  /** The names of discarded branches, by the op that discarded each. */
  discarded: Map<OpId, string>;
}

export function survey(history: History, at: Point): Survey {
  const found: Survey = {
    asked: new Set(),
    unasked: new Set(),
    edits: new Map(),
    undone: new Map(),
    discarded: new Map(),
  };
  let count = 0;
  for (const { message } of shownEntries(history, at.chat)) {
    if (count++ === MOST_OPS) break;
    if (history.point(message).kind === "context.compacted" || isPrompt(history, message)) found.asked.add(message);
  }
  const unask = (message: OpId): void => {
    if (!found.asked.has(message) && isPrompt(history, message)) found.unasked.add(message);
  };

  const reverted = new Set<OpId>();
  const story = new Story(history, at.id, WITH_REWOUND);
  for (let step = story.next(), steps = 0; step && steps < MOST_OPS; step = story.next(), steps++) {
    const { point, chat, files, undone } = step;
    if (point.kind === "message.appended" && !chat) unask(point.id);
    else if (point.kind === "session.reverted" && !undone) {
      const reading = history.reading(point.id);
      if (files && !reverted.has(point.id)) for (const id of allRevertedBy(history, point)) reverted.add(id);
      if (chat) for (const { message } of effectOf(point.id, reading).removed) unask(message);
    } else if (point.kind === "review.discarded" && !undone) {
      const { kind, body } = history.reading(point.id);
      if (kind === "review.discarded") found.discarded.set(point.id, body.source);
    } else if (point.kind === "branch.merged") {
      // The story does not go into a merge that was taken back, so that op stands for the edits that it brought.
      if (undone || !files) found.undone.set(point.id, { edit: point, how: undone ? "undone" : "rewound" });
    } else if (isEdit(history, point)) {
      if (files && !reverted.has(point.id)) found.edits.set(point.id, point);
      else found.undone.set(point.id, { edit: point, how: files ? "reverted" : "rewound" });
    }
  }
  return found;
}

/** What is so in `now`, and was not in `then`. */
export function newIn(now: Survey, then: Survey): Survey {
  return {
    asked: new Set([...now.asked].filter((id) => !then.asked.has(id))),
    unasked: new Set([...now.unasked].filter((id) => !then.unasked.has(id))),
    edits: new Map([...now.edits].filter(([id]) => !then.edits.has(id))),
    undone: new Map([...now.undone].filter(([id]) => !then.undone.has(id))),
    discarded: new Map([...now.discarded].filter(([id]) => !then.discarded.has(id))),
  };
}

function isEdit(history: History, { kind, parents: [parent], tree }: Point): boolean {
  return (kind === "file.patched" || kind === "message.picked") && !!parent && history.point(parent).tree !== tree;
}

function isPrompt(history: History, id: OpId): boolean {
  const { kind } = history.point(id);
  if (kind !== "message.appended" && kind !== "message.picked") return false;
  const message = messageIn(history.reading(id));
  return message?.role === "user" && message.content.some(({ type }) => type !== "tool-result");
}
