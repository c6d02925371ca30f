import type { Config } from "../config";
import { type Report, type Rule, repeats } from "../rule";
import { entriesAt, flagAt, type Table, type Text, tableAt, tablesAt, textAt } from "../toml/tree";

function checkMembers(own: Table, mode: Text, identities: (Text | undefined)[], report: Report): void {
  const members = tablesAt(own, "member");
  const all = (key: string): (Text | undefined)[] => members.map((member) => textAt(member, key));
  const count = (role: string): number => all("role").filter((text) => text?.value === role).length;
  if (!own.entries.has("group")) report(own, "Members need a `group`.");
  if (count("writer") !== 1 || count("replica") === 0)
    report(own, "A group has exactly one writer, and at least one replica.");
  repeats([textAt(own, "group"), ...all("node")], report, "The group or another member has this identity.");
  repeats(all("address"), report, "Another member has this address.");
  if (mode.value === "ha") repeats(all("dc"), report, 'In "ha" mode, each member has a datacenter of its own.');
  for (const address of all("address"))
    if (address && !/^\w+:\/\/[^/]+:\d+\/?$/.test(address.value))
      report(address, "An address has a port, and no path.");
  for (const identity of identities)
    if (identity && !all("node").some((text) => text?.value === identity.value))
      report(identity, "No member has this identity.");
}

/** Replication settings that do not fit together. */
export const invalidAvailability: Rule = {
  name: "invalid-availability",
  severity: "error",
  check(config: Config, report: Report): void {
    const { root } = config;
    const own = tableAt(root, "availability");
    const mode = textAt(own, "mode");
    const [writer, node] = [textAt(root, "writer_identity"), textAt(root, "node_identity")];
    if (node && mode?.value !== "ha") report(node, '`node_identity` needs availability mode "ha".');
    if (!own || !mode || mode.value === "none") {
      const entries = [
        ...entriesAt(own, "replication", "group", "member", "listener", "read-through"),
        ...entriesAt(tableAt(own, "write_ack"), "policy"),
        ...entriesAt(root, "writer_identity"),
      ];
      for (const entry of entries) report(entry, `\`${entry.key}\` needs availability mode "dc" or "ha".`);
      return;
    }
    const role = textAt(tableAt(own, "replication"), "role");
    const listener = tableAt(own, "listener");
    const bind = textAt(listener, "bind");
    if (!own.entries.has("replication")) report(mode, "This mode needs [availability.replication].");
    if (mode.value === "ha" && !listener) report(mode, "This mode needs [availability.listener].");
    if (
      bind &&
      !/^(?:127\.|\[::1\])/.test(bind.value) &&
      !listener?.entries.has("tls") &&
      !flagAt(listener, "allow-remote-plaintext")
    )
      report(bind, "Off loopback, the listener needs `tls` or `allow-remote-plaintext = true`.");
    if (role && !writer && (role.value === "replica" || flagAt(root, "read_only")))
      report(role, "A read-only node needs `writer_identity`.");
    for (const key of ["conditional_writes", "checksum_writes"])
      if (flagAt(tableAt(root, "blob"), key) === false) report(mode, `This mode needs storage with \`${key}\`.`);
    if (own.entries.has("member")) checkMembers(own, mode, [writer, node], report);
    else if (own.entries.has("group") || textAt(tableAt(own, "write_ack"), "policy")?.value !== "local")
      report(mode, 'This needs [[availability.member]] entries, or no `group` and a `write_ack.policy` of "local".');
  },
};
