import { expect, test } from "vitest";
import { isOutdated } from "./version.ts";

const IN_ORDER = ["0.1.0", "0.9.0", "0.10.0-beta.2", "0.10.0-beta.10", "0.10.0-rc.1", "0.10.0", "0.10.1", "1.0.0"];

test("a daemon gives way only to a later version, or to its own once its files were replaced", () => {
  for (const [older, version] of IN_ORDER.entries()) {
    for (const [newer, own] of IN_ORDER.entries()) {
      const verdicts = [isOutdated({ version }, own), isOutdated({ version, stale: true }, own)];
      expect([version, own, ...verdicts]).toEqual([version, own, older < newer, older <= newer]);
    }
  }
});
