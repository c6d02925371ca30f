import { eachText, indexRule, type Rule, replaceText } from "../rule";
import { TAG_LISTS } from "../schema/policy";
import { GLOB } from "./glob-in-list";

/** A tag that no wheel has. */
export const impossibleTag: Rule = indexRule("impossible-tag", "warning", (index, report) => {
  eachText(index.policy, TAG_LISTS, (text, key) => {
    const { value } = text;
    const shape = key.endsWith("pythons") ? /^[a-z]+\d\w*$/ : /^[a-z][a-z0-9_]*$/;
    if (!value || GLOB.test(value) || (shape.test(value) && !/[A-Z]/.test(value))) return;
    const parts = value.trim().toLowerCase().split(".");
    report(
      text,
      "No wheel has this tag, so it matches nothing. An entry is one lower-case tag with no dot or dash, such as cp312 or win_amd64.",
      parts.every((part) => shape.test(part)) ? replaceText(text, ...parts) : undefined,
    );
  });
});
