import { randomId, sha256 } from "../protocol/ids";
import { DEFAULT_SETTINGS, isClosed } from "../protocol/terms";
import type { Ask, Head, LinkReply, SyncReply, SyncRequest } from "../protocol/wire";
import type { Fetch } from "../sync/hub-client";
import { DAY } from "../words";
import { SAMPLE_REASON } from "./story";

/** Plays the hub's part for "Try It", in memory: it asks once about each reported incident, and keeps no transcript. */
export function practiceHub(): Fetch {
  const asks: Ask[] = [];
  let head: Head = { seq: 0, hash: "" };

  function sync({ reports, closed, logHead }: SyncRequest, now: number): SyncReply {
    for (const { id: incidentId, sessionRef, severity } of reports.filter(
      ({ id }) => !asks.some((ask) => ask.incidentId === id),
    )) {
      const times = {
        incidentOpenedAt: now,
        askedAt: now,
        lapsesAt: now + DEFAULT_SETTINGS.lapseDays * DAY,
        endsAt: null,
      };
      asks.push({
        id: randomId(),
        incidentId,
        sessionRef,
        severity,
        asker: "Sample Owner",
        reason: SAMPLE_REASON,
        state: "waiting",
        digest: null,
        reads: [],
        ...times,
      });
    }
    for (const ask of asks)
      if (!isClosed(ask.state)) ask.state = closed.find(({ id }) => id === ask.id)?.state ?? ask.state;
    const knownHead = head;
    if (logHead.seq > head.seq) head = logHead;
    return {
      now,
      settings: DEFAULT_SETTINGS,
      asks,
      unknown: [],
      cases: [],
      auditHead: { seq: 0, hash: "", at: now, seal: "" },
      auditCut: false,
      knownHead,
      acknowledged: head.seq,
    };
  }

  return async (address, { body }) => {
    const { pathname, searchParams } = new URL(address);
    const now = Date.now();
    if (pathname.endsWith("/link"))
      return Response.json({
        deviceId: randomId(),
        token: randomId(),
        member: "You",
        team: "Sample team",
        now,
      } satisfies LinkReply);
    if (pathname.endsWith("/sync")) return Response.json(sync(JSON.parse(String(body)), now));
    const ask = asks.find(({ id }) => pathname.includes(id));
    if (ask?.state === "waiting")
      Object.assign(ask, {
        state: "granted",
        digest: sha256(body as Uint8Array),
        endsAt: Number(searchParams.get("endsAt")),
        reads: [{ id: 1, reader: ask.asker, at: now }],
      });
    return Response.json(ask);
  };
}
