import { describe } from "vitest";
import { relayContract } from "../relay-contract.ts";
import { storeContract } from "../store-contract.ts";
import { realServers } from "./servers.ts";

const { servers, newStores } = realServers();

describe("PostgreSQL and S3", () => storeContract(newStores));
describe("PostgreSQL alone", () => storeContract(async () => ({ database: await servers.postgres.database() })));
describe("SQLite and S3", () => storeContract(async () => ({ objects: servers.s3.place() })));
describe("a hub on PostgreSQL and S3", () => relayContract(newStores));
