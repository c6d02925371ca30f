import { join } from "node:path";
import { docketHome } from "../../core/home";
import { resetToken } from "../../hub/domain/members";
import { openStore } from "../../hub/open";
import { startHub } from "../../hub/server";
import type { Store } from "../../hub/store";
import { print } from "../output";

interface Options {
  port: number;
  host: string;
  data?: string;
}

const dataOf = ({ data }: Options): string => data ?? join(docketHome(), "hub");

async function withStore<Result>(options: Options, use: (store: Store) => Promise<Result>): Promise<Result> {
  const store = await openStore(dataOf(options), process.env);
  return use(store).finally(() => store.db.destroy());
}

export async function serve(options: Options): Promise<void> {
  const { url, ownerLink, stop } = await startHub({
    ...options,
    data: dataOf(options),
    assets: join(__dirname, "web"),
    env: process.env,
  });
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => void stop().finally(() => process.exit()));
  print([
    `Docket hub listening on ${url}`,
    ...(ownerLink ? [`Become its first owner with this one-time link: ${ownerLink}`] : []),
  ]);
}

export async function resetPassword(email: string, options: Options): Promise<void> {
  const token = await withStore(options, (store) => store.write((change) => resetToken(change, email)));
  print([
    `${process.env.DOCKET_PUBLIC_URL?.replace(/\/$/, "") ?? `http://${options.host}:${options.port}`}/join/${token}`,
  ]);
}
