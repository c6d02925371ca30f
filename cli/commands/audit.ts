import { deviceFolders, inspect } from "../../core/consent/inspect";
import { messageOf } from "../../core/errors";
import { docketHome } from "../../core/home";
import { plural } from "../../core/words";
import { print } from "../output";

export async function verify(): Promise<void> {
  const folders = deviceFolders(docketHome());
  if (folders.length === 0) print([`There is no consent log in ${docketHome()}: this machine has never been linked.`]);
  for (const folder of folders) {
    try {
      const { state, unfinished } = await inspect(folder);
      print([
        `${folder}: whole, ${plural(state.head.seq, "entry", "entries")}, head ${state.head.hash.slice(0, 16)}${unfinished ? ". An unfinished last line will be set aside." : ""}`,
      ]);
    } catch (error) {
      print([`${folder}: ${messageOf(error)}`]);
      process.exitCode = 1;
    }
  }
}
