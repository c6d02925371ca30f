import { PROJECT_NAME } from "../distributions";
import { eachText, indexRule, type Rule, replaceText } from "../rule";
import { NAME_LISTS } from "../schema/policy";
import { GLOB } from "./glob-in-list";

const REPOSITORY = /^[a-z0-9]+(?:(?:[._/]|__|-+)[a-z0-9]+)*$/;

/** An entry that no project or repository could be called. */
export const notAName: Rule = indexRule("not-a-name", "warning", (index, report) => {
  const pypi = index.ecosystem === "pypi";
  const isName = (name: string): boolean => (pypi ? PROJECT_NAME : REPOSITORY).test(name);
  eachText(index.policy, NAME_LISTS, (text, key) => {
    const name = key.startsWith("protected") ? text.value.replace(/\*$/, "a") : text.value;
    if (isName(name) || GLOB.test(name)) return;
    const parts = (pypi ? text.value : text.value.toLowerCase()).split(",").map((part) => part.trim());
    const why = /[<>=~![]/.test(name)
      ? " A list takes names only, with no version or extra."
      : !pypi && /[:@]/.test(name)
        ? " A list takes repositories only, with no tag."
        : "";
    report(
      text,
      `This is not ${pypi ? "a project's" : "a repository's"} name, so it matches nothing.${why}`,
      parts.every(isName) ? replaceText(text, ...parts) : undefined,
    );
  });
});
