import { expect, test } from "vitest";
import { secretByName } from "./secret-names.ts";

test("the names of secrets are told from those of templates, public keys and code", () => {
  const secrets = `.env api/.env.production .ENV .env.bak .env~ prod.env .ssh/id_rsa id_ed25519_work a/b.p12 .netrc
    .aws/credentials credentials.json config/secrets.yml config/master.key .kube/config terraform.tfstate.backup`;
  const others = `.env.example .env.sample example.env .env.d.ts env .envrc src/env.ts id_rsa.pub cert.pem .npmrc
    src/credentials.ts secrets/index.ts docs/secrets.md secrets.example.yml config environment.yml`;
  expect(secrets.split(/\s+/).filter((path) => !secretByName(path))).toEqual([]);
  expect(others.split(/\s+/).filter(secretByName)).toEqual([]);
});
