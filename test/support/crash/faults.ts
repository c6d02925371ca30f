import fs from "node:fs";
import { basename } from "node:path";

/** What this process is to do and suffer. `dieAt` counts steps from 1. `free` is the room on the disk, in bytes, and `code` the error past it. */
export const plan = JSON.parse(process.argv[2]);

const { writeSync, writeFileSync, statSync, existsSync } = fs;
let steps = 0;
let free = plan.free ?? Number.POSITIVE_INFINITY;

export const say = (message) => writeSync(1, `${JSON.stringify(message)}\n`);
export const isFatal = () => ++steps === plan.dieAt;

export function die(step) {
  say({ step });
  process.kill(process.pid, "SIGKILL");
  for (;;);
}

export const step = (name) => isFatal() && die(name);

const full = () => Object.assign(new Error("The disk refused the write."), { code: plan.code ?? "ENOSPC" });
const nameOf = (path) => basename(String(path)).replace(/[0-9a-f]{24}/, "copy");

/** How much of a write lands. As on a real disk, a write that partly fits is short, and only the next one fails. */
function admit(what, length, tear) {
  step(`before ${what}`);
  if (isFatal()) {
    tear(length >> 1);
    die(`halfway through ${what}`);
  }
  if (length > 0 && free === 0) throw full();
  const taken = Math.min(length, free);
  free -= taken;
  return taken;
}

/** What comes before each call that changes a folder. */
const BEFORE = {
  mkdir(path) {
    if (free === 0 && !existsSync(path)) throw full();
  },
  rename: () => undefined,
  rmdir: () => undefined,
  rm(path) {
    if (plan.reclaims && existsSync(path)) free += statSync(path).size;
  },
};

for (const [name, before] of Object.entries(BEFORE)) {
  const [promised, withCallback] = [fs.promises[name], fs[name]];
  const enter = (path) => {
    step(`before ${name} ${nameOf(path)}`);
    before(path);
  };
  fs.promises[name] = async (path, ...rest) => {
    enter(path);
    return promised(path, ...rest);
  };
  fs[name] = (path, ...rest) => {
    try {
      enter(path);
    } catch (error) {
      return rest.at(-1)(error);
    }
    return withCallback(path, ...rest);
  };
}

fs.write = (descriptor, data, ...rest) => {
  const bytes = Buffer.from(data);
  const put = (length) => writeSync(descriptor, bytes, 0, length, 0);
  try {
    rest.at(-1)(null, put(admit("a write", bytes.length, put)));
  } catch (error) {
    rest.at(-1)(error);
  }
};

fs.promises.writeFile = async (path, data, options) => {
  const bytes = Buffer.from(data);
  // Throws for a file that must be new and is not.
  writeFileSync(path, "", options);
  const put = (length) => writeFileSync(path, bytes.subarray(0, length));
  const taken = admit(`writing ${nameOf(path)}`, bytes.length, put);
  put(taken);
  if (taken < bytes.length) throw full();
};

const { open } = fs.promises;
fs.promises.open = async (path, ...rest) => {
  const handle = await open(path, ...rest);
  const sync = handle.sync.bind(handle);
  return Object.assign(handle, {
    async write(bytes, offset, length, position) {
      const put = (most) => writeSync(handle.fd, bytes, offset, most, position);
      return { bytesWritten: put(admit(`appending to ${nameOf(path)}`, length, put)) };
    },
    async sync() {
      step(`before flushing ${nameOf(path)}`);
      return sync();
    },
  });
};
