/** The call was wrong, rather than the input: exit code 2. */
export class UsageError extends Error {
  readonly exitCode = 2;
}

/** Keeps text from a file from moving the cursor or retitling the terminal. */
export const printable = (text: string): string =>
  text.replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f]/g, (control) => (control === "\r" ? "" : "\ufffd"));

export const print = (lines: string[]): void =>
  void process.stdout.write(lines.length ? `${printable(lines.join("\n"))}\n` : "");
export const printJson = (value: unknown): void => void process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
export const warn = (line: string): void => void process.stderr.write(`${printable(line)}\n`);
