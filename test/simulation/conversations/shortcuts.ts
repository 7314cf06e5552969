import assert from "node:assert/strict";
import {
  type Chat,
  diffChats,
  editsBehind,
  entriesOf,
  type History,
  INTO_MERGES,
  isSameChat,
  type OpId,
  type Point,
  sharedFloor,
  shownEntries,
} from "@respool/model";
import type { Random } from "../../support/random.ts";
import type { Replica } from "../replica.ts";

const PAIRS = 10;

/** What reads only the recent past must give the same as a walk of the whole history. */
export function checkShortcuts(replica: Replica, random: Random): void {
  const { history } = replica.log;
  const points = replica.ops().map((id) => history.point(id));
  for (let left = PAIRS; left > 0; left--) {
    const [first, second] = [random.pick(points), random.pick(points)];
    const shown = [...shownEntries(history, first.chat)].map(({ message, position }) => [message, position]);
    assert.deepEqual(new Map(shown as [OpId, string][]), placesOf(history, first.chat), "a message shows elsewhere");
    const { added, removed } = diffChats(history, first.chat, second.chat);
    assert.equal(isSameChat(history, first.chat, second.chat), added.length + removed.length === 0);
    checkFloor(history, first, second);
  }
}

/** Where each message shows: at its own position if it is there, and otherwise at its first. */
function placesOf(history: History, chat: Chat): Map<OpId, string> {
  const places = new Map<OpId, string>();
  for (const { message, position } of entriesOf(history, chat)) {
    if (places.get(message) !== message) places.set(message, position);
  }
  return places;
}

function checkFloor(history: History, first: Point, second: Point): void {
  for (const lineage of [undefined, INTO_MERGES]) {
    const floor = sharedFloor(history, [first.id, second.id], lineage);
    const below = ({ id }: Point): OpId[] =>
      [...editsBehind(history, id, lineage)].filter(({ generation }) => generation <= floor).map(({ id }) => id);
    assert.deepEqual(below(first), below(second), "two stories differ below their shared floor");
  }
}
