import type { AddressInfo } from "node:net";
import { DatabaseSync } from "@photostructure/sqlite";
import fastify from "fastify";

// The least that a durable append can cost: a process with one route, which inserts its body and checks nothing.

const database = new DatabaseSync(process.argv[2] ?? "");
database.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
  CREATE TABLE messages (id INTEGER PRIMARY KEY, body TEXT NOT NULL)`);
const insert = database.prepare("INSERT INTO messages (body) VALUES (?)");

const app = fastify();
app.post("/v1/sessions/:id/messages", ({ body }) => ({ op: `${insert.run(JSON.stringify(body)).lastInsertRowid}` }));
await app.listen({ host: "127.0.0.1", port: 0 });
process.once("disconnect", () => {
  database.close();
  process.exit();
});
process.send?.((app.server.address() as AddressInfo).port);
