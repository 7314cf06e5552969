import type { Hash } from "@respool/model";
import { type Encoded, GROUP } from "../object-codec.ts";
import { makeDelta } from "../packs/delta.ts";
import { encodeGroup, type Member } from "../packs/group.ts";
import { type Appended, type NewPack, PackOutput } from "../packs/pack-output.ts";
import type { PackList } from "../packs/pack-set.ts";

/** Reading one object decompresses its group, so a group ends with the first family that takes it past this. */
const GROUP_BYTES = 128 * 1024;
/** A family is split here, and its next version is stored whole. */
const MAX_FAMILY_BYTES = 384 * 1024;
const MAX_MEMBERS = 4096;
const MAX_CHAIN = 32;
/** Dropping one object rewrites its pack. */
const PACK_BYTES = 8 * 1024 * 1024;

interface Version {
  number: number;
  content: Buffer;
  /** How many deltas it takes to read it. */
  depth: number;
}

/** Writes gc's packs. Objects come in families, the versions of one thing, newest first: that one stays whole. */
export class DenseWriter {
  readonly #list: PackList;
  readonly #quality: number;
  readonly #finished: NewPack[] = [];
  #output: PackOutput | undefined;
  #members: (Member & Appended)[] = [];
  #bytes = 0;
  #previous: Version | undefined;
  /** Where the chain in hand hangs. */
  #whole: Version | undefined;

  constructor(list: PackList, quality: number) {
    this.#list = list;
    this.#quality = quality;
  }

  async add(hash: Hash, content: Buffer, startsFamily: boolean): Promise<void> {
    if (startsFamily) this.#previous = undefined;
    const isFull =
      this.#bytes + (startsFamily ? content.length / 2 : 0) > (startsFamily ? GROUP_BYTES : MAX_FAMILY_BYTES);
    if (isFull || this.#members.length === MAX_MEMBERS) await this.endGroup();

    const number = this.#members.length;
    const base = this.#previous?.depth === MAX_CHAIN ? this.#whole : this.#previous;
    const delta = base && makeDelta(base.content, content);
    const saves = base && delta && delta.length < content.length * 0.75;
    const member = saves ? { back: number - base.number, data: delta } : { back: 0, data: content };
    this.#previous = { number, content, depth: saves ? base.depth + 1 : 0 };
    if (!saves) this.#whole = this.#previous;
    this.#members.push({ ...member, hash, size: content.length, weight: member.data.length });
    this.#bytes += member.data.length;
  }

  /** Adds a record as it is. */
  copy(hash: Hash, { encoding, size, data }: Encoded): void {
    this.#open().append(encoding, data, [{ hash, size, weight: 1 }]);
  }

  async endGroup(): Promise<void> {
    const members = this.#members;
    [this.#members, this.#bytes, this.#previous] = [[], 0, undefined];
    if (members.length > 0) this.#open().append(GROUP, encodeGroup(members, this.#quality), members);
    if ((this.#output?.bytes ?? 0) >= PACK_BYTES) await this.#endPack();
  }

  async finish(): Promise<NewPack[]> {
    await this.endGroup();
    await this.#endPack();
    return this.#finished;
  }

  #open(): PackOutput {
    this.#output ??= new PackOutput(this.#list);
    return this.#output;
  }

  async #endPack(): Promise<void> {
    const output = this.#output;
    this.#output = undefined;
    if (output) this.#finished.push(await output.finish());
  }
}
