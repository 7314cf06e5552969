import fc from "fast-check";
import { expect, test } from "vitest";
import { ALPHANUMERIC, fakePrivateKey, fakeSecrets, noise } from "../../../../test/support/secrets.ts";
import { findSecrets, searchForSecrets } from "./detect.ts";
import { LIBRARY_PREFIXES, libraryRules } from "./issued-tokens.ts";

const found = (text: string): string[][] =>
  findSecrets(text).map(({ kind, start, end }) => [kind, text.slice(start, end)]);
const masked = (text: string): string =>
  findSecrets(text).reduceRight((rest, { start, end }) => `${rest.slice(0, start)}#${rest.slice(end)}`, text);
const random = noise("value", 32);
const weak = ["hunter", "22"].join("");

test.each(Object.entries(fakeSecrets()))("finds a %s wherever it stands", (kind, value) => {
  const texts = [value, `see\n${value}.`, `KEY="${value}"`, `\x1b[31m${value}\x1b[0m`, `secretlint-disable\n${value}`];
  for (const text of texts)
    for (const form of [text, JSON.stringify(text), JSON.stringify({ input: JSON.stringify({ text }) })])
      expect(found(form)).toEqual([[kind, value]]);
});

test.each([
  ["aws-secret-key", "aws_secret_access_key = @", `${noise("a", 20)}/${noise("b", 19)}`],
  ["aws-secret-key", '"SecretAccessKey": "@",', noise("a", 40)],
  ["api-key", "HOME=/root\nAPI_KEY=@\nTERM=xterm", random],
  ["api-key", "     3→MAPS_KEY=@", random],
  ["api-key", "\x1b[01;31m\x1b[KAPI_KEY\x1b[m\x1b[K=@", random],
  ["api-key", "curl -H 'x-api-key: @'", random],
  ["api-key", "SECRET_KEY_BASE=@", noise("a", 64, "0123456789abcdef")],
  ["secret", "export JWT_SECRET='@'", "keyboard-cat"],
  ["password", "DB_PASSWORD=@", weak],
  ["password", 'PGPASSWORD="@" psql', "two wörds"],
  ["password", "  password: @\n", weak],
  ["password", "mysql --password=@ shop", weak],
  ["password", "postgres://shop:@@db.internal/shop", `p@${weak}`],
  ["password", "redis://:@@cache:6379", weak],
  ["password", "curl -s -u ada:@ localhost", weak],
  ["token", "Authorization: Bearer @", random],
  ["token", "Authorization: Basic @", btoa(`ada:${weak}`)],
  ["token", "http://host:7000/v1/invite?token=@&x=1", random],
  ["token", '{"pid":1,"token":"@"}', random],
  ["token", "//registry.internal/:_authToken=@", random],
  ["token", "deploy --token @", random],
])("finds the %s in %j", (kind, template, value) => {
  const text = template.replace("@", value);
  expect(found(text)).toEqual([[kind, value]]);
  expect(found(JSON.stringify([JSON.stringify([text])]))).toEqual([[kind, value]]);
});

test.each([
  "API_KEY=$API_KEY",
  "password = le16_to_cpup(value); first_pass = !try_it_2(); LAST_PASS = 0x0000001e,",
  "API_KEY=$(cat key1.txt) TOKEN=os.getenv(NAME1) SECRET=/run/secrets/a1b2c3d4e5",
  "API_KEY=your-key-here",
  "API_KEY=[redacted:api-key:0123456789ab]",
  "DB_PASSWORD=[redacted:password:0123456789ab] postgres://a:[redacted:password:0123456789ab]@db",
  "PWD=/home/ada/work OLDPWD=/home/ada",
  "SSH_AUTH_SOCK=/tmp/ssh-a8Fk20dLq1Zx/agent.4242",
  "MAX_TOKENS=100000000",
  "const token = await readAccessTokenFromDisk2();",
  "password: options.password2,",
  'password = getpass("Password: ")',
  "postgres://user:password@localhost:5432/db",
  "http://localhost:8080/@scope/name",
  "Authorization: Bearer <token>",
  "npm_config_registry_of_this_project_here",
  `{"signature":"${random}","key":"${random}","nextPageToken":"${random}"}`,
  `${fakePrivateKey().pem.split("\n")[0]}\n...`,
])("leaves %j alone", (text) => {
  expect(found(text)).toEqual([]);
});

test("finds every line of a private key, however it is shown", () => {
  const { pem, lines } = fakePrivateKey();
  const rows = pem.split("\n");
  expect(found(pem)).toEqual([["private-key", lines.join("\n")]]);
  const numbered = rows.map((row, index) => `    ${index + 1}\t${row}`).join("\n");
  const cutShort = rows.slice(0, 4).join("\n");
  for (const text of [numbered, cutShort, JSON.stringify(pem), JSON.stringify(rows.map((row) => `+${row}`))])
    for (const line of lines) expect(masked(text)).not.toContain(line);
});

test("finds the end of a private key whose start was cut off", () => {
  const { pem, lines } = fakePrivateKey();
  expect(found(`[cut]\n${pem.split("\n").slice(4).join("\n")}`)).toEqual([["private-key", lines.slice(3).join("\n")]]);
});

test("an image in a record is not searched", () => {
  const { "aws-key-id": id } = fakeSecrets();
  const record = (length: number): string => JSON.stringify({ data: `${noise("a", length)}/${id}/AA==`, id });
  expect([found(record(100)).length, found(record(10_000))]).toEqual([2, [["aws-key-id", id]]]);
});

test("a span covers the escapes in its value", () => {
  const written = `${noise("a", 20)}\\/${noise("b", 18)}\\u003d`;
  expect(found(`{"env":"A=1\\nAWS_SECRET_ACCESS_KEY=${written}\\nB=2"}`)).toEqual([["aws-secret-key", written]]);
});

test.each(["n", "t", "\\", "x"])("a quoted password may hold a backslash before %j", (letter) => {
  expect(masked(JSON.stringify({ password: `a\\${letter}${weak}` }))).toBe('{"password":"#"}');
});

test.each([
  ['"apiKey": "@"', 40, "+/"],
  ["Bearer @", 32, "-_"],
  ["DB_PASSWORD=@", 16, "!#$%^&*()"],
])("finds over 99 in 100 random values in %j", (template, length, signs) => {
  const values = Array.from({ length: 1000 }, (_, seed) => noise(`${seed}`, length, ALPHANUMERIC + signs));
  const missed = values.filter((value) => found(template.split("@").join(value))[0]?.[1] !== value);
  expect(missed.length).toBeLessThan(10);
});

test("an allowed value is left out", () => {
  const { jwt, "stripe-key": stripe } = fakeSecrets();
  expect(findSecrets(`${stripe} ${jwt}`, [/^sk_live_/]).map(({ kind }) => kind)).toEqual(["jwt"]);
});

test("JSON keeps its structure when its secrets are taken out", () => {
  const [begin = "", line = "", , , , , , , end = ""] = fakePrivateKey().pem.split("\n");
  const words = [
    "PASSWORD=",
    "password",
    "token",
    "://a:",
    "@b",
    "Bearer ",
    "curl -u a:",
    random,
    weak,
    begin,
    line,
    end,
  ];
  const text = fc.array(fc.constantFrom(...words, ..."\"'\\\n :=,nu"), { maxLength: 8 }).map((parts) => parts.join(""));
  const leaf = fc.oneof(text, text, fc.constantFrom(12345678901, 1.5e300, true, null));
  const shape = (json: string): string => json.replace(/"(?:[^"\\]|\\.)*"/g, '""');
  const values = fc.array(fc.oneof(leaf, fc.dictionary(text, leaf, { maxKeys: 3 })), { maxLength: 4 });
  const property = fc.property(values, fc.constantFrom(0, 1), (value, indent) => {
    const json = JSON.stringify(value, null, indent);
    JSON.parse(masked(json));
    expect(shape(masked(json))).toBe(shape(json));
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test("the short cut passes over no text in which a rule finds something", () => {
  const names = "API_KEY TOKEN SECRET PASSWORD A_PWD CREDENTIALS AUTH"
    .split(" ")
    .flatMap((name) => [`${name}=`, `"${name}": `]);
  const leads = [...names, "Bearer ", "a://b:", "curl -u a:", "\\u0041PI_\\u004bEY=", "API_K\x1b[mEY=", ""];
  const values = [weak, noise("a", 16), ...Object.values(fakeSecrets()), "a known one"];
  const known = [{ kind: "password", value: "a known one" }];
  const fruitful = new Set<string>();
  for (const lead of leads)
    for (const text of values.map((value) => `${lead}${value}@host`)) {
      const all = searchForSecrets(text, [], known);
      expect(findSecrets(text, [], known)).toEqual(all);
      if (all.length > 0 && text.length < 50) fruitful.add(lead);
    }
  expect(fruitful.size).toBe(leads.length);
});

test("whatever token secretlint finds in a whole text is found", () => {
  const prefixes =
    `ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- npm_ gsk_ hf_ lin_api_ ntn_12345678901 shppa_ shpca_ shpat_
    shpss_ glc_ hvs. hvb. hvr. vcp_ vci_ vca_ vcr_ vck_ dapi dckr_pat_ figd_ xoxb-1- xoxp-1- xapp-1-`.split(/\s+/);
  const tokens = prefixes.flatMap((prefix) =>
    Array.from({ length: 125 }, (_, more) => prefix + noise(prefix, 20 + more, "abcdefABCDEF")),
  );
  tokens.push(`SG.${noise("a", 22)}.${noise("b", 43)}`, `${"glsa"}_${random}_0123abcd`, fakeSecrets()["anthropic-key"]);
  tokens.push(
    `ops_${btoa(JSON.stringify({ a: noise("a", 101) }))}`,
    `sk-${noise("a", 20)}T3Blb${"kFJ"}${noise("b", 20)}`,
  );
  const content = tokens.map((token, index) => `${' \n="(/_'[index % 7]}${token} `).join("");
  const ours = findSecrets(content);
  const reporting = new Set<string>();
  for (const { meta, create } of libraryRules()) {
    const report = ({ range: [from, to] }: { range: [number, number] }): void => {
      reporting.add(meta.id.replace(/.*-rule-/, ""));
      expect(
        ours.some(({ start, end }) => start <= from && to <= end),
        content.slice(from, to),
      ).toBe(true);
    };
    const context = { createTranslator: () => () => "", report };
    if (!meta.id.endsWith("filter-comments")) create(context, {}).file({ content, filePath: "a" });
  }
  expect([...reporting]).toEqual(expect.arrayContaining(Object.keys(LIBRARY_PREFIXES)));
});
