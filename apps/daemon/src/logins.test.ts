import { expect, test } from "vitest";
import { Logins } from "./logins.ts";

const [MINUTE, DAY] = [60_000, 86_400_000];

function logins(owner = "owner") {
  const time = { now: 1_800_000_000_000 };
  return { time, of: new Logins(owner, () => time.now) };
}

test("a code is spent once, and not after 15 minutes", () => {
  const { time, of } = logins();
  const [first, second] = [of.newCode("a").code, of.newCode("b").code];
  expect(of.isPageToken(first)).toBe(false);
  time.now += 14 * MINUTE;
  expect(of.spend(first)).toMatchObject({ author: "a", token: expect.stringMatching(/^respool_[\w-]{32}$/) });
  expect([of.isCode(first), of.spend(first), of.isCode(second)]).toEqual([false, undefined, true]);
  time.now += MINUTE;
  expect([of.isCode(second), of.spend(second)]).toEqual([false, undefined]);
});

test("a page's token outlasts a restart, but not a week, another owner's token, or a change to any character", () => {
  const { time, of } = logins();
  const { token } = of.spend(of.newCode("a").code);
  expect([logins().of.isPageToken(token), logins("other").of.isPageToken(token)]).toEqual([true, false]);
  for (let at = 0; at < token.length; at++)
    expect(of.isPageToken(token.slice(0, at) + (token[at] === "z" ? "y" : "z") + token.slice(at + 1))).toBe(false);
  for (const odd of ["", "respool_", `${token}=`, token.slice(0, -1)]) expect(of.isPageToken(odd)).toBe(false);
  time.now += 7 * DAY - MINUTE;
  expect(of.isPageToken(token)).toBe(true);
  time.now += 2 * MINUTE;
  expect(of.isPageToken(token)).toBe(false);
});
