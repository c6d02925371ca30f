import { DocketError, messageOf } from "../../core/errors";
import { LARGEST_CONFIG, readConfig, TOO_LARGE } from "../../core/policy/config";
import { BadRequirement, explain } from "../../core/policy/why";
import { utcTime } from "../../core/words";
import { readText } from "../files";
import { print, printJson, UsageError } from "../output";

function read(file: string, largest: number, tooLarge: string): string {
  try {
    return readText(file, largest, tooLarge);
  } catch (error) {
    throw new DocketError(`${file}: ${messageOf(error)}`);
  }
}

export async function why(
  requirement: string,
  options: { config: string; index: string; page?: string; json?: boolean },
): Promise<void> {
  const config = readConfig(read(options.config, LARGEST_CONFIG, TOO_LARGE));
  const page = options.page
    ? { name: options.page, text: read(options.page, 256 << 20, "A project page can be 256 MiB at most.") }
    : undefined;
  const explanation = await explain(config, options.index, requirement, page).catch((error) => {
    throw error instanceof BadRequirement ? new UsageError(error.message) : error;
  });
  if (options.json) return printJson(explanation);
  const files = explanation.files.flatMap(({ filename, state, rule, line, index, reason, eligibleAt }) => [
    `${state.padEnd(5)}  ${filename}`,
    ...(rule
      ? [
          `       ${options.config}:${line}, ${rule} on "${index}": ${reason}${eligibleAt ? `. Eligible ${utcTime(Date.parse(eligibleAt))}` : ""}`,
        ]
      : []),
  ]);
  print([
    ...files,
    ...(files.length ? [""] : []),
    `Predicted from the policy text. ${explanation.summary}`,
    ...explanation.notes,
  ]);
}
