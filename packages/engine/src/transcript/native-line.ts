import { type Frame, type History, messageIn, type Native, type OpId, type Point } from "@respool/model";
import type { Work } from "@respool/store";

/** An op that holds some of an agent's own records. */
export interface Link {
  point: Point;
  /** It holds the rows after a transcript's last message. */
  isEnd: boolean;
  /** A file may not stop here. */
  midway: boolean;
  frame?: Frame;
}

export function nativeIn(history: History, id: OpId): Native | undefined {
  const reading = history.reading(id);
  return "native" in reading.body ? reading.body.native : messageIn(reading)?.native;
}

/**
 * The ops whose native records, in this order, make the agent's file: from the start of the conversation at `point`,
 * for as long as the agent's records state every change to it.
 */
export async function nativeLine(history: History, point: Point, agent: string, work: Work): Promise<Link[]> {
  let links: Link[] = [];
  for (let at = point; at.parents[0] !== undefined; await work.advance()) {
    const parent = history.point(at.parents[0]);
    const { kind, body } = history.reading(at.id);
    const native = nativeIn(history, at.id);
    if (native?.detached) links = [];
    else if (native?.agent === agent) {
      const isEnd = kind === "transcript.imported";
      // Once a file has grown, the rows that ended it are with its next message.
      if (!isEnd || links.length === 0) links.push({ point: at, isEnd, midway: !!native.midway, frame: native.frame });
    } else if ((kind === "session.rewound" && body.only !== "files") || (kind === "branch.created" && body.to)) {
      at = history.point(body.to ?? parent.id);
      continue;
    } else if (at.chat !== parent.chat) links = [];
    at = parent;
  }
  return links.reverse();
}
