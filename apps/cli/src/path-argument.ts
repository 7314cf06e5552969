import type { Invocation } from "./invocation.ts";
import { isRefusal } from "./moves/questions.ts";

/** Calls with a path from the working directory. From outside the checkout, as with --session, it is from the top. */
export function withPath<T>(cli: Invocation, path: string, call: (path: string) => Promise<T>): Promise<T> {
  return withPaths(cli, [path], ([one = path]) => call(one));
}

export function withPaths<T>(cli: Invocation, paths: string[], call: (paths: string[]) => Promise<T>): Promise<T> {
  return call(paths.map((path) => cli.path(path))).catch((error: unknown) =>
    isRefusal(error, ["BAD_PATH"]) && /outside/.test(String(error)) ? call(paths) : Promise.reject(error),
  );
}
