import { type Hash, Queue } from "@respool/model";
import type { Encoded } from "@respool/store";
import { ASKED_AT_ONCE, LANES } from "../limits.ts";
import type { Link } from "../link.ts";

/** Gets one reply's objects, with null for each that the peer lacks. */
export type TakeReply = (objects: [Hash, Encoded | null][]) => Promise<void>;

/**
 * Asks a peer for objects, with several requests out at once. Replies are taken one at a time, and none after a failure.
 * It ends early if the link closes.
 */
export async function askInLanes(link: Link, hashes: readonly Hash[], take: TakeReply): Promise<void> {
  const count = Math.min(ASKED_AT_ONCE, Math.ceil(hashes.length / LANES) + 3);
  const taking = new Queue();
  let [next, hasFailed] = [0, false];
  const lane = async (): Promise<void> => {
    for (let wanted: Hash[] = []; !hasFailed && (wanted.length > 0 || next < hashes.length); ) {
      if (wanted.length === 0) {
        wanted = hashes.slice(next, next + count);
        next += count;
      }
      const reply = await link.request({ type: "respool.want", id: 0, hashes: wanted });
      if (!reply) return;
      const answered = wanted.splice(0, reply.objects.length);
      await taking.run(async () => {
        if (hasFailed) return;
        await take(answered.map((hash, at) => [hash, reply.objects[at] ?? null])).catch((error: unknown) => {
          hasFailed = true;
          throw error;
        });
      });
    }
  };
  await Promise.all(Array.from({ length: LANES }, lane));
}
