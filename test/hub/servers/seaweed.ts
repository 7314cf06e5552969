import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { CreateBucketCommand, ListObjectsV2Command, S3Client } from "@aws-sdk/client-s3";
import { S3Packs } from "../../../apps/hub/src/storage/s3-packs.ts";
import { folderWith, freePort, ServerProcess } from "./process.ts";

// The SDK is held at a version that runs on Node 20.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";

/** Where `.ci/run` installs it. */
const INSTALLED = fileURLToPath(new URL("../../../.tools/seaweedfs/bin", import.meta.url));
export const S3_KEYS = { accessKeyId: "hub", secretAccessKey: "s3-test-secret" };
const PORTS = ["master", "volume", "filer", "s3"].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);

export function seaweedFolder(): string | undefined {
  return folderWith("weed", [process.env.SEAWEEDFS_BIN, INSTALLED]);
}

/** A real S3 server on loopback: SeaweedFS, in a temporary folder. */
export class S3Server {
  readonly endpoint: string;
  readonly client: S3Client;
  readonly bucket = "hubs";
  readonly #bin: string;
  readonly #root = mkdtempSync(join(tmpdir(), "respool-s3-"));
  readonly #ports: Map<string, number>;
  #process: ServerProcess | undefined;
  #prefixes = 0;

  private constructor(bin: string, ports: Map<string, number>) {
    this.#bin = bin;
    this.#ports = ports;
    this.endpoint = `http://127.0.0.1:${ports.get("s3.port")}`;
    const { endpoint } = this;
    const settings = {
      endpoint,
      region: "us-east-1",
      forcePathStyle: true,
      credentials: { ...S3_KEYS },
      maxAttempts: 1,
    };
    this.client = new S3Client({ ...settings, requestChecksumCalculation: "WHEN_REQUIRED" });
  }

  static async create(): Promise<S3Server> {
    const bin = seaweedFolder();
    const install = "micromamba create -p .tools/seaweedfs -c conda-forge seaweedfs";
    if (!bin) throw new Error(`SeaweedFS is not installed. Run \`${install}\`, or set SEAWEEDFS_BIN.`);
    const ports = new Map<string, number>();
    for (const name of PORTS) ports.set(name, await freePort());
    const server = new S3Server(bin, ports);
    const credentials = [{ accessKey: S3_KEYS.accessKeyId, secretKey: S3_KEYS.secretAccessKey }];
    const identities = [{ name: "hub", credentials, actions: ["Admin", "Read", "Write", "List"] }];
    writeFileSync(join(server.#root, "s3.json"), JSON.stringify({ identities }));
    mkdirSync(join(server.#root, "data"));
    await server.start();
    return server;
  }

  async start(): Promise<void> {
    const root = this.#root;
    const flags = {
      dir: "data",
      ip: "127.0.0.1",
      "ip.bind": "127.0.0.1",
      "s3.ip.bind": "127.0.0.1",
      s3: true,
      "s3.config": "s3.json",
      "s3.port.iceberg": 0,
      "s3.localSocket": join(root, "s3.sock"),
      "filer.localSocket": join(root, "filer.sock"),
      "master.telemetry": false,
      "master.volumeSizeLimitMB": 256,
      "volume.max": 100,
      "volume.preStopSeconds": 0,
      ...Object.fromEntries(this.#ports),
    };
    const args = ["server", ...Object.entries(flags).map(([name, value]) => `-${name}=${value}`)];
    this.#process = new ServerProcess(join(this.#bin, "weed"), args, { cwd: root, env: { HOME: root, TMPDIR: root } });
    await this.#process.until(async () => {
      await this.client.send(new CreateBucketCommand({ Bucket: this.bucket })).catch(() => {});
      // It takes a first write long before it serves all that a hub asks, and holds those requests for up to 20 seconds.
      const packs = new S3Packs(new URL(this.place()));
      try {
        await packs.claim("started", true);
        await packs.put("session", "pack", Buffer.alloc(5000));
        return await packs.read("session", "pack", 0, 10);
      } finally {
        packs.close();
      }
    });
  }

  async stop(): Promise<void> {
    await this.#process?.stop("SIGKILL");
  }

  /** The URL of a new, empty place for a hub's objects. */
  place(bucket = this.bucket): string {
    const { accessKeyId, secretAccessKey } = S3_KEYS;
    return `s3://${accessKeyId}:${secretAccessKey}@${bucket}/team${++this.#prefixes}?endpoint=${this.endpoint}`;
  }

  /** The keys in such a place. */
  async keys(place: string): Promise<string[]> {
    const { hostname: Bucket, pathname } = new URL(place);
    const { Contents = [] } = await this.client.send(
      new ListObjectsV2Command({ Bucket, Prefix: `${pathname.slice(1)}/` }),
    );
    return Contents.flatMap(({ Key }) => Key ?? []);
  }

  async close(): Promise<void> {
    this.client.destroy();
    await this.stop();
    rmSync(this.#root, { recursive: true, force: true });
    // It makes these wherever it is told to keep its files.
    for (const [name, port] of this.#ports)
      rmSync(`/tmp/seaweedfs-${name.split(".")[0]}-grpc-${port}.sock`, { force: true });
  }
}
