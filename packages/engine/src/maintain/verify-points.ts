import {
  type Chat,
  entryKey,
  foldOp,
  type History,
  headsAfter,
  MemoryHistory,
  MemoryObjects,
  type OpId,
  Trees,
} from "@respool/model";
import type { Log, Store, Work } from "@respool/store";

/** Folds a session's ops again, apart from every cache, and describes the first stored point that differs. */
export async function verifyPoints(store: Store, log: Log, work: Work): Promise<string | undefined> {
  const fresh = new MemoryHistory(new Trees(new MemoryObjects(store.objects)));
  const heads = new Map<string, OpId[]>();
  const sameChat = chatComparer(log.history, fresh);
  for (const id of log.index.all()) {
    await work.advance();
    const op = log.history.op(id);
    const folded = foldOp(fresh, op);
    if (op.id !== id || "waitsFor" in folded) return `op ${id} is not indexed as it was written`;
    fresh.add(folded);
    const [{ chat: storedChat, ...stored }, { chat, ...derived }] = [log.history.point(id), folded.point];
    const differing = Object.entries(derived).find(
      ([field, value]) => `${stored[field as keyof typeof stored]}` !== `${value}`,
    );
    if (differing) return `the ${differing[0]} cached for op ${id} is wrong`;
    if (!sameChat(storedChat, chat)) return `the conversation cached for op ${id} is wrong`;
    if (
      JSON.stringify(log.history.findPosition(id), POSITION_FIELDS) !==
      JSON.stringify(fresh.findPosition(id), POSITION_FIELDS)
    ) {
      return `the position cached for op ${id} is wrong`;
    }
    heads.set(op.branch, headsAfter(fresh, heads.get(op.branch) ?? [], folded.point));
  }
  const wrong = [...heads].find(([name, ids]) => `${log.branch(name)?.heads}` !== `${ids}`);
  return wrong && `the heads cached for branch ${wrong[0]} are wrong`;
}

const POSITION_FIELDS = ["anchor", "jump", "depth", "branch", "author", "time"];

/** Compares each pair of cells once, since conversations share their start. */
function chatComparer(stored: History, fresh: History): (a: Chat, b: Chat) => boolean {
  const matched = new Map<number, number>();
  return (first, second) => {
    let [a, b] = [first, second];
    while (a !== null && b !== null && matched.get(a) !== b) {
      const [ours, theirs] = [stored.cell(a), fresh.cell(b)];
      if (entryKey(ours) !== entryKey(theirs) || ours.length !== theirs.length) return false;
      matched.set(a, b);
      [a, b] = [ours.previous, theirs.previous];
    }
    return (a === null) === (b === null);
  };
}
