import { devNull } from "node:os";

/** An environment in which git reads none of the user's settings, ignore rules or hooks. */
export const PLAIN_GIT: NodeJS.ProcessEnv = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: "1",
};
