import { join, resolve } from "node:path";
import type { Place } from "../integration.ts";

export function codexHome({ env, userHome }: Place): string {
  return resolve(env.CODEX_HOME || join(userHome, ".codex"));
}

export function hooksFile(place: Place): string {
  return join(place.global ? codexHome(place) : join(place.dir, ".codex"), "hooks.json");
}
