import { mkdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { Device, readMemo } from "../consent/device";
import { DeviceKey } from "../consent/device-key";
import { LOG_VERSION } from "../consent/events";
import { codeOf, DocketError } from "../errors";
import { trustedAddress } from "../origin";
import { replaceFile } from "../replace-file";
import { type Fetch, HubClient } from "./hub-client";

/** The editor's secret storage. */
export interface Secrets {
  get(name: string): PromiseLike<string | undefined>;
  store(name: string, value: string): PromiseLike<void>;
  delete(name: string): PromiseLike<void>;
}

export interface Surroundings {
  home: string;
  /** Editors on one machine share the home but not their secrets, so each is a device of its own. */
  editor: string;
  secrets: Secrets;
  fetch: Fetch;
  now(): number;
}

export interface Pointer {
  deviceId: string;
  hub: string;
}

export interface Connection {
  device: Device;
  hub: HubClient;
}

const pointerFile = ({ home, editor }: Surroundings): string =>
  join(home, `link-${editor.replace(/\W+/g, "-").toLowerCase()}.json`);
const secretName = (deviceId: string): string => `docket.device.${deviceId}`;

export async function readPointer(around: Surroundings): Promise<Pointer | undefined> {
  try {
    return JSON.parse(await readFile(pointerFile(around), "utf8"));
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw new DocketError(`${pointerFile(around)} cannot be read.`);
  }
}

/** The hub's address is stored with the token, so that no edit to a file can send the token elsewhere. */
export async function connect(around: Surroundings, { deviceId }: Pointer): Promise<Connection> {
  const stored = await around.secrets.get(secretName(deviceId));
  if (!stored)
    throw new DocketError(
      "This device's key is not in the editor's secret storage. If you linked in another window, reload this one.",
    );
  const { key, token, hub } = JSON.parse(stored);
  return {
    device: new Device(join(around.home, "devices", deviceId), new DeviceKey(key), around.now),
    hub: new HubClient(around.fetch, hub, token),
  };
}

export async function link(
  around: Surroundings,
  address: string,
  code: string,
  deviceName: string,
  delegation: boolean,
): Promise<void> {
  const hub = trustedAddress(address).origin;
  const key = new DeviceKey();
  const { deviceId, token, member, team, now } = await new HubClient(around.fetch, hub).link({
    code,
    publicKey: key.publicKey,
    deviceName,
    delegation,
  });
  const folder = join(around.home, "devices", deviceId);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await around.secrets.store(secretName(deviceId), JSON.stringify({ key: key.secret, token, hub }));
  const device = new Device(folder, key, around.now);
  await device.log.create([
    { type: "linked", version: LOG_VERSION, link: { hub, deviceId, publicKey: key.publicKey, member, team } },
    { type: "delegation", on: delegation },
  ]);
  await device.saveMemo({ ...(await readMemo(folder)), clockOffset: now - around.now() });
  await replaceFile(pointerFile(around), JSON.stringify({ deviceId, hub } satisfies Pointer));
}

/** Forgets the link. The log stays, as the record of what was shared. */
export async function forget(around: Surroundings, deviceId: string): Promise<void> {
  await rm(join(around.home, "devices", deviceId, "spool"), { recursive: true, force: true });
  await rm(pointerFile(around), { force: true });
  await around.secrets.delete(secretName(deviceId));
}
