import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { AuditHead } from "../core/protocol/wire";
import { replaceFileSync } from "../core/replace-file";
import { connect } from "./db/connect";
import { mendCut, noticeCut } from "./domain/closing";
import { Store } from "./store";
import { loadMasterKey, Vault } from "./vault";

function readWitness(file: string): AuditHead | undefined {
  try {
    return AuditHead.parse(JSON.parse(readFileSync(file, "utf8")));
  } catch {
    return undefined;
  }
}

/**
 * Opens the team's data. Each time an ask is granted or closes, the audit head is noted in a file outside the database,
 * so that a database swapped for an older one is noticed before anything is served from it.
 */
export async function openStore(
  dataFolder: string,
  env: NodeJS.ProcessEnv,
  now: () => number = Date.now,
  { toRestore = false }: { toRestore?: boolean } = {},
): Promise<Store> {
  mkdirSync(dataFolder, { recursive: true, mode: 0o700 });
  const vault = new Vault(loadMasterKey(dataFolder, env, toRestore || existsSync(join(dataFolder, "hub.sqlite"))));
  const witness = join(dataFolder, "audit-head.json");
  const note = (head: AuditHead): void => {
    try {
      if (head.at >= (readWitness(witness)?.at ?? 0)) replaceFileSync(witness, JSON.stringify(head));
    } catch {
      // The change is committed, and saying otherwise would be false. Machines keep the head too.
    }
  };
  const store = new Store(await connect(dataFolder, env.DATABASE_URL), vault, now, { note, mend: mendCut });
  try {
    await store.initialise(toRestore);
    const head = readWitness(witness);
    if (head && !(await noticeCut(store, head))) store.lastWitnessed = head;
    return store;
  } catch (error) {
    await store.db.destroy();
    throw error;
  }
}
