import {
  type BucketLocationConstraint,
  CreateBucketCommand,
  DeleteObjectCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  S3Client,
  S3ServiceException,
} from "@aws-sdk/client-s3";
import { RespoolError } from "@respool/model";
import { Outage } from "./outage.ts";
import type { Packs } from "./packs.ts";

const DEFAULT_REGION = "us-east-1";
/** For a whole request, with its body and its retries. */
const TIMEOUT = 20_000;
/** That includes the wait for a free connection, of which the SDK would allow 50. */
const CONNECT_TIMEOUT = 5000;
const AGENT = { maxSockets: 256 };
/** Holds the id of the hubs whose packs are beside it. */
const MARKER = "hub";
const ABSENT = ["NoSuchKey", "InvalidRange"];
const DELETED_AT_ONCE = 16;

/** Packs in an S3 bucket, as `<prefix>/<session>/<pack>`. */
export class S3Packs implements Packs {
  readonly kind = "s3";
  readonly #client: S3Client;
  readonly #bucket: string;
  readonly #prefix: string;
  readonly #region: string;

  /** Takes `s3://[key:secret@]bucket[/prefix][?endpoint=URL&region=R]`. The AWS SDK finds whatever that leaves out. */
  constructor({ hostname, pathname, searchParams, username, password }: URL, env = process.env) {
    const endpoint = searchParams.get("endpoint") ?? env.AWS_ENDPOINT_URL_S3 ?? env.AWS_ENDPOINT_URL;
    const [accessKeyId, secretAccessKey] = [decodeURIComponent(username), decodeURIComponent(password)];
    this.#bucket = hostname;
    this.#prefix = decodeURIComponent(pathname)
      .split("/")
      .filter(Boolean)
      .map((name) => `${name}/`)
      .join("");
    this.#region = searchParams.get("region") ?? env.AWS_REGION ?? env.AWS_DEFAULT_REGION ?? DEFAULT_REGION;
    this.#client = new S3Client({
      region: this.#region,
      ...(endpoint && { endpoint, forcePathStyle: true }),
      ...(accessKeyId && { credentials: { accessKeyId, secretAccessKey } }),
      // Not every S3 server knows the newer checksums. Each object is held to its hash when it is read.
      requestChecksumCalculation: "WHEN_REQUIRED",
      responseChecksumValidation: "WHEN_REQUIRED",
      requestHandler: { connectionTimeout: CONNECT_TIMEOUT, httpAgent: AGENT, httpsAgent: AGENT },
    });
  }

  async claim(id: string, isNew: boolean): Promise<void> {
    const marker = await this.#get(MARKER, undefined, [...ABSENT, "NoSuchBucket"]);
    const owner = marker && Buffer.from(marker).toString();
    if (owner === id) return;
    if (owner !== undefined || !isNew) {
      const message = `s3://${this.#bucket}/${this.#prefix} ${owner ? "holds another hub's" : "does not hold this hub's"} objects.`;
      throw new RespoolError("BAD_CONFIG", message, "Give `--objects` the place that belongs to this database.");
    }
    const mark = (): Promise<unknown> => this.#put(MARKER, Buffer.from(id));
    await attempt(() => mark().catch(unless(["NoSuchBucket"], () => this.#createBucket().then(mark))));
  }

  async put(session: string, pack: string, data: Uint8Array): Promise<void> {
    await attempt(() => this.#put(`${session}/${pack}`, data));
  }

  read(session: string, pack: string, start: number, length: number): Promise<Uint8Array | undefined> {
    return this.#get(`${session}/${pack}`, `bytes=${start}-${start + length - 1}`, ABSENT);
  }

  async remove(session: string, pack: string): Promise<void> {
    await attempt(() => this.#delete(`${this.#prefix}${session}/${pack}`));
  }

  removeAll(session: string): Promise<void> {
    const listing = { Bucket: this.#bucket, Prefix: `${this.#prefix}${session}/` };
    return attempt(async () => {
      // The SDK's paginator cannot give each page its own time limit.
      let ContinuationToken: string | undefined;
      do {
        const page = await this.#client.send(new ListObjectsV2Command({ ...listing, ContinuationToken }), timely());
        for (const { Contents = [] } = page; Contents.length > 0; )
          await Promise.all(Contents.splice(0, DELETED_AT_ONCE).map(({ Key = "" }) => this.#delete(Key)));
        ContinuationToken = page.NextContinuationToken;
      } while (ContinuationToken);
    });
  }

  close(): void {
    this.#client.destroy();
  }

  #get(name: string, Range: string | undefined, absent: string[]): Promise<Uint8Array | undefined> {
    const get = async (): Promise<Uint8Array | undefined> => {
      const command = new GetObjectCommand({ Bucket: this.#bucket, Key: this.#prefix + name, Range });
      return (await this.#client.send(command, timely())).Body?.transformToByteArray();
    };
    return attempt(() => get().catch(unless(absent, () => undefined)));
  }

  #put(name: string, Body: Uint8Array): Promise<unknown> {
    return this.#client.send(new PutObjectCommand({ Bucket: this.#bucket, Key: this.#prefix + name, Body }), timely());
  }

  #delete(Key: string): Promise<unknown> {
    return this.#client.send(new DeleteObjectCommand({ Bucket: this.#bucket, Key }), timely());
  }

  async #createBucket(): Promise<void> {
    const LocationConstraint = this.#region as BucketLocationConstraint;
    const place = this.#region === DEFAULT_REGION ? {} : { CreateBucketConfiguration: { LocationConstraint } };
    await this.#client
      .send(new CreateBucketCommand({ Bucket: this.#bucket, ...place }), timely())
      // Another hub may be starting too.
      .catch(unless(["BucketAlreadyOwnedByYou", "BucketAlreadyExists"], () => {}));
  }
}

function timely(): { abortSignal: AbortSignal } {
  return { abortSignal: AbortSignal.timeout(TIMEOUT) };
}

/** A handler that passes on every error but these. */
function unless<T>(names: readonly string[], instead: () => T): (error: unknown) => T {
  return (error) => {
    if (error instanceof S3ServiceException && names.includes(error.name)) return instead();
    throw error;
  };
}

async function attempt<T>(request: () => Promise<T>): Promise<T> {
  try {
    return await request();
  } catch (cause) {
    const isDenied = cause instanceof S3ServiceException && cause.$metadata.httpStatusCode === 403;
    throw new Outage(
      "object store",
      cause,
      isDenied || (cause instanceof Error && cause.name === "CredentialsProviderError"),
    );
  }
}
