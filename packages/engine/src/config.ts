import { readFileSync } from "node:fs";
import { join } from "node:path";
import { byteCount, LIMITS, messageOf, RespoolError, systemCode } from "@respool/model";
import { z } from "zod";

const timeout = z.number().positive().default(120);
const summariserSchema = z.union([
  z.strictObject({ command: z.tuple([z.string().min(1)], z.string()), timeout }),
  z.strictObject({
    api: z.enum(["anthropic", "openai"]),
    url: z.url({ protocol: /^https?$/ }),
    model: z.string().min(1),
    key: z.string().optional(),
    /** The name of a variable in the daemon's environment that holds the key. */
    keyEnv: z.string().optional(),
    timeout,
  }),
]);

export type Summariser = z.infer<typeof summariserSchema>;

/** A smaller limit has most likely lost its unit, and would remove all that it may, with nobody watching. */
const sizeLimit = byteCount.refine((bytes) => bytes >= 1e6, 'expected at least 1 MB; give a unit, as in "500 MB"');
const retentionSchema = z.strictObject({ maxAgeDays: z.number().positive().optional(), maxSize: sizeLimit.optional() });

export type Retention = z.infer<typeof retentionSchema>;

const pattern = z.string().transform((source, context) => {
  try {
    return new RegExp(source);
  } catch (error) {
    context.addIssue(messageOf(error));
    return z.NEVER;
  }
});
const secretsSchema = z.strictObject({
  /** With false, messages are recorded as they are given. */
  redact: z.boolean().default(true),
  /** A value that one of these matches is no secret. */
  allow: z.array(pattern).default([]),
});

const configSchema = z.strictObject({
  /** Larger files are skipped. */
  maxFileSize: z
    .int()
    .positive()
    .max(LIMITS.chunkedObject)
    .default(256 * 1024 * 1024),
  /** With false, every capture scans. */
  watch: z.boolean().default(true),
  /** How many seconds without an op come before new content is repacked. With null, only `gc` repacks. */
  repackAfter: z.number().positive().max(86_400).nullable().default(10),
  /** Kept in the home and never in the log, so that no peer can name a command. */
  summariser: summariserSchema.optional(),
  /** A larger store warns. With null it never does. */
  budget: byteCount.nullable().default(5e9),
  /** Names by which the owner reaches the daemon, besides its addresses and the machine's own name. */
  allowedHosts: z.array(z.hostname()).default([]),
  /** Web pages on other origins that may call the daemon. They still need a token. */
  allowedOrigins: z.array(z.url({ protocol: /^https?$/ })).default([]),
  /** With no rule, no session is ever removed unasked. */
  retention: retentionSchema.default({}),
  secrets: secretsSchema.prefault({}),
});

export type Config = z.infer<typeof configSchema>;

/** The home's optional `config.json`. */
export function readConfig(home: string): Config {
  const file = join(home, "config.json");
  try {
    return configSchema.parse(JSON.parse(readFileSync(file, "utf8")));
  } catch (cause) {
    if (systemCode(cause) === "ENOENT") return configSchema.parse({});
    const reason = cause instanceof z.ZodError ? z.prettifyError(cause).replace(/\s+/g, " ") : messageOf(cause);
    throw new RespoolError("BAD_CONFIG", `Cannot use ${file}: ${reason}.`, "Correct that file, or remove it.", {
      cause,
    });
  }
}
