// The floor for a poll: the hub's own stack, one route, one indexed query, prepared as the poll's is.
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { sha256 } from "../core/protocol/ids";
import { connect, prepared } from "../hub/db/connect";

void connect(process.argv[2] as string, process.env.DATABASE_URL).then((db) => {
  const query = prepared(
    "bare",
    db
      .selectFrom("devices")
      .select([
        "id",
        "member_id",
        "name",
        "public_key",
        "token_hash",
        "delegation",
        "auto_grant",
        "log_seq",
        "log_hash",
      ])
      .where("token_hash", "=", "")
      .compile(),
  );
  const app = new Hono().post("*", async (c) => {
    const parameters = [sha256(c.req.header("authorization")?.slice(7) ?? "")];
    return c.json((await db.executeQuery({ ...query, parameters })).rows[0]);
  });
  serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0 }, ({ port }) =>
    console.log(`listening on http://127.0.0.1:${port}`),
  );
});
