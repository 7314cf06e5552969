import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unwritableHome } from "@respool/client/launch";
import { systemCode } from "@respool/model";
import { newToken } from "@respool/server";
import { syncName } from "@respool/store";
import { z } from "zod";

const IDENTITY_FILE = "identity.json";

const identitySchema = z.object({
  token: z.string().min(16),
  home: z.string().optional(),
  host: z.string().optional(),
  port: z.int().optional(),
});

/** What a daemon keeps across restarts, so that clients and peers can find it again. */
export type Identity = z.infer<typeof identitySchema>;

export function readIdentity(home: string): Identity {
  try {
    return identitySchema.parse(JSON.parse(readFileSync(join(home, IDENTITY_FILE), "utf8")));
  } catch (error) {
    // A new token and port would lock out every client and peer, so a file that the disk withholds is not replaced.
    if ((systemCode(error) ?? "ENOENT") !== "ENOENT") throw unwritableHome(home, error);
    return { token: newToken() };
  }
}

export function writeIdentity(home: string, identity: Identity): void {
  if (JSON.stringify(readIdentity(home)) !== JSON.stringify(identity))
    writePrivate(home, IDENTITY_FILE, identity, true);
}

/** Replaces a JSON file in one step, readable by its owner alone. */
export function writePrivate(home: string, name: string, content: object, flush = false): void {
  const file = join(home, name);
  try {
    writeFileSync(`${file}.new`, `${JSON.stringify(content)}\n`, { mode: 0o600, flush });
    renameSync(`${file}.new`, file);
    if (flush) syncName(file);
  } catch (cause) {
    throw unwritableHome(home, cause);
  }
}
