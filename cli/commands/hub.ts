import { existsSync } from "node:fs";
import { join } from "node:path";
import { DocketError } from "../../core/errors";
import { docketHome } from "../../core/home";
import { backUp, restore } from "../../hub/backup";
import { resetToken } from "../../hub/domain/joining";
import { openStore } from "../../hub/open";
import { publicUrlOf, startHub } from "../../hub/server";
import type { Store } from "../../hub/store";
import { print } from "../output";

interface Options {
  port: number;
  host: string;
  data?: string;
}

const dataOf = ({ data }: Options): string => data ?? join(docketHome(), "hub");

async function withStore<Result>(
  options: Options,
  use: (store: Store) => Promise<Result>,
  toRestore = false,
): Promise<Result> {
  if (!toRestore && !process.env.DATABASE_URL && !existsSync(join(dataOf(options), "hub.sqlite")))
    throw new DocketError(`There is no hub in ${dataOf(options)}. Name its folder with --data.`);
  const store = await openStore(dataOf(options), process.env, Date.now, { toRestore });
  return use(store).finally(() => store.db.destroy());
}

export async function serve(options: Options): Promise<void> {
  const { url, ownerLink, stop } = await startHub({
    ...options,
    data: dataOf(options),
    assets: join(__dirname, "web"),
    env: process.env,
  });
  const signalled = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
  void signalled.then(stop).finally(() => process.exit());
  print([
    `Docket hub listening on ${url}`,
    ...(ownerLink ? [`Become its first owner with this one-time link: ${ownerLink}`] : []),
  ]);
}

export async function resetPassword(email: string, options: Options): Promise<void> {
  const origin = publicUrlOf(process.env, options.host, options.port);
  const token = await withStore(options, (store) => store.write((change) => resetToken(change, email)));
  print([`${origin}/join/${token}`]);
}

export async function backUpTo(file: string, options: Options): Promise<void> {
  await withStore(options, (store) => backUp(store, file, Boolean(process.env.DATABASE_URL)));
  print([`Backed up to ${file}. It holds no transcript, and restoring it needs this hub's master key.`]);
}

export async function restoreFrom(file: string, owner: string | undefined, options: Options): Promise<void> {
  if (!existsSync(file)) throw new DocketError(`There is no file ${file}.`);
  const demoted = await withStore(options, (store) => restore(store, file, owner), true);
  print([
    "Restored. Live grants are closed, waiting requests are withdrawn, and everyone must sign in again.",
    "Members, devices and tokens removed since the backup are back. Remove them again.",
    "Start the hub with the same --data and master key. The key is not copied.",
    ...demoted.map(
      ({ email, role }) => `${email} was an ${role}, and is a member until an owner changes that on Team.`,
    ),
  ]);
}
