import { createHash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Check } from "@respool/client";
import { parse } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { readText } from "../install/files.ts";
import type { Place } from "../integration.ts";
import { codexHome, hooksFile } from "./folders.ts";

export interface Handler {
  type: "command";
  command: string;
  timeout: number;
}

/** What is read of `config.toml`. */
interface Config {
  features?: { hooks?: unknown; codex_hooks?: unknown };
  hooks?: { state?: Record<string, { trusted_hash?: unknown; enabled?: unknown }> };
  projects?: Record<string, { trust_level?: unknown }>;
}

export const HOW_TO_TRUST =
  "Codex skips hooks until you trust them. Start `codex` in this folder, trust the folder if it asks, and trust Respool's hooks when it asks, or with `/hooks`.";

/** Whether the user has let Codex run these hooks, which are by event. This only reads: trust is the user's to give. */
export function trustCheck(place: Place, handlers: ReadonlyMap<string, Handler>): Check {
  const name = `codex trust${place.global ? " (global)" : ""}`;
  const [file, configFile] = [hooksFile(place), join(codexHome(place), "config.toml")];
  const config = parseToml(readText(configFile) ?? "") as Config;
  if (config.features?.hooks === false || config.features?.codex_hooks === false)
    return {
      name,
      status: "failed",
      detail: `${configFile} switches hooks off.`,
      hint: "Take `hooks = false` out of `[features]`.",
    };

  const { hooks } = parse(readText(file) ?? "{}") as { hooks?: Record<string, unknown[]> };
  const paths = [file, ...(existsSync(file) ? [join(realpathSync(dirname(file)), basename(file))] : [])];
  const states = [...handlers].map(([event, handler]) => {
    const index = hooks?.[event]?.findIndex((group) => isDeepStrictEqual(group, { hooks: [handler] }));
    const label = event.replace(/\B[A-Z]/g, "_$&").toLowerCase();
    const { trusted_hash: hash, enabled } =
      paths.flatMap((path) => config.hooks?.state?.[`${path}:${label}:${index}:0`] ?? [])[0] ?? {};
    return {
      event,
      isOn: hash !== undefined && enabled !== false,
      isCurrent: `${hash}`.endsWith(hashOf(label, handler)),
    };
  });
  const fault = (status: Check["status"], detail: string): Check => ({ name, status, detail, hint: HOW_TO_TRUST });
  const skipped = states.filter(({ isOn }) => !isOn).map(({ event }) => event);
  if (skipped.length > 0)
    return fault("failed", `Codex skips these hooks, which are untrusted or disabled: ${skipped.join(", ")}.`);
  // These two only warn, since another version of Codex may work them out in another way.
  if (states.some(({ isCurrent }) => !isCurrent))
    return fault("warning", "The hooks have changed since they were trusted.");
  if (!place.global && !isTrustedFolder(config, place.dir))
    return fault("warning", "Codex does not trust this folder, and so does not read its hooks.");
  return { name, status: "ok", detail: "Codex trusts the hooks." };
}

/** Codex trusts a hook by the hash of this JSON, whose keys are sorted. */
function hashOf(event: string, { command, timeout, type }: Handler): string {
  const identity = { event_name: event, hooks: [{ async: false, command, timeout, type }] };
  return createHash("sha256").update(JSON.stringify(identity)).digest("hex");
}

function isTrustedFolder(config: Config, dir: string): boolean {
  const level = config.projects?.[dir]?.trust_level;
  return level ? level === "trusted" : dirname(dir) !== dir && isTrustedFolder(config, dirname(dir));
}
