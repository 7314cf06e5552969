import type { Hash, Objects } from "@respool/model";
import type { ObjectStore } from "@respool/store";

const MIN_IMAGE_LENGTH = 16 * 1024;
const BASE64 = /[A-Za-z0-9+/=]+/g;

/**
 * The store, cutting each body at both ends of its images. So an image has the same chunks wherever it stands, and is
 * stored once for all the blocks and native records that hold it.
 */
export function withImagesApart(objects: ObjectStore): Objects {
  const put = (body: Buffer): Hash => {
    const cuts: number[] = [];
    if (body.length > MIN_IMAGE_LENGTH) {
      for (const { 0: run, index } of body.toString("latin1").matchAll(BASE64))
        if (run.length >= MIN_IMAGE_LENGTH) cuts.push(index, index + run.length);
    }
    if (cuts.length === 0) return objects.put(body);
    const writer = objects.writer();
    for (const [index, start] of [0, ...cuts].entries()) {
      writer.write(body.subarray(start, cuts[index]));
      writer.cut();
    }
    return writer.end().hash;
  };
  return { put, has: (hash) => objects.has(hash), get: (hash) => objects.get(hash) };
}
