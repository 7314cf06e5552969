import { afterAll, beforeAll } from "vitest";
import { PostgresServer } from "../servers/postgres.ts";
import { S3Server } from "../servers/seaweed.ts";

/** PostgreSQL and an S3 server for the tests of one file. */
export function realServers() {
  const servers = {} as { postgres: PostgresServer; s3: S3Server };
  beforeAll(async () => {
    servers.postgres = await PostgresServer.create();
    servers.s3 = await S3Server.create();
  });
  afterAll(async () => {
    await Promise.all([servers.postgres?.close(), servers.s3?.close()]);
  });
  const newStores = async () => ({ database: await servers.postgres.database(), objects: servers.s3.place() });
  return { servers, newStores };
}
