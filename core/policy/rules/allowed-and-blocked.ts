import { nameIn } from "../config";
import { eachText, indexRule, type Rule } from "../rule";
import { ALLOW_NAMES, BLOCK_NAMES } from "../schema/policy";

const PAIRS: [readonly string[], readonly string[]][] = [
  [ALLOW_NAMES, BLOCK_NAMES],
  [["allow_package_types"], ["block_package_types"]],
  [["allow_wheel_pythons"], ["block_wheel_pythons"]],
  [["allow_wheel_platforms"], ["block_wheel_platforms"]],
];

/** One entry in both an allow list and its block list. */
export const allowedAndBlocked: Rule = indexRule("allowed-and-blocked", "warning", (index, report) => {
  for (const [allowKeys, blockKeys] of PAIRS) {
    const same = (value: string): string => (allowKeys === ALLOW_NAMES ? nameIn(index, value) : value);
    const blocked = new Map<string, string>();
    eachText(index.policy, blockKeys, ({ value }, key) => blocked.set(same(value), key));
    if (blocked.size === 0) continue;
    eachText(index.policy, allowKeys, (text) => {
      const key = blocked.get(same(text.value));
      if (key) report(text, `This is also in \`${key}\`, and the block wins.`);
    });
  }
});
