import { type Frame, type History, messageIn, type Native, type OpId, type Point, type Reading } from "@respool/model";
import type { Work } from "@respool/store";
import { isRedacted, type Readings } from "../secrets/restore.ts";

/** An op that holds some of an agent's own records. */
export interface Link {
  point: Point;
  /** It holds the rows after a transcript's last message. */
  isEnd: boolean;
  /** A file may not stop here. */
  midway: boolean;
  frame?: Frame;
}

export function nativeIn(readings: Readings, id: OpId): Native | undefined {
  return nativeOf(readings.reading(id));
}

function nativeOf(reading: Reading): Native | undefined {
  return "native" in reading.body ? reading.body.native : messageIn(reading)?.native;
}

/**
 * The ops whose native records, in this order, make the agent's file: from the start of the conversation at `point`,
 * for as long as the agent's records state every change to it, and `readings` gives them with no placeholder.
 */
export async function nativeLine(
  history: History,
  readings: Readings,
  point: Point,
  agent: string,
  work: Work,
): Promise<Link[]> {
  let links: Link[] = [];
  for (let at = point; at.parents[0] !== undefined; await work.advance()) {
    const parent = history.point(at.parents[0]);
    const { kind, body } = history.reading(at.id);
    const native = nativeIn(history, at.id);
    if (native?.detached) links = [];
    else if (native?.agent === agent) {
      const isEnd = kind === "transcript.imported";
      // Once a file has grown, the rows that ended it are with its next message.
      if (!isEnd || links.length === 0) {
        const own = readings.reading(at.id);
        if (isRedacted(own)) links = [];
        else links.push({ point: at, isEnd, midway: !!native.midway, frame: nativeOf(own)?.frame });
      }
    } else if ((kind === "session.rewound" && body.only !== "files") || (kind === "branch.created" && body.to)) {
      at = history.point(body.to ?? parent.id);
      continue;
    } else if (at.chat !== parent.chat) links = [];
    at = parent;
  }
  return links.reverse();
}
