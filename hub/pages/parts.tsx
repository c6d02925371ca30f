import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { SEVERITIES } from "../../core/protocol/terms";
import { utcTime } from "../../core/words";
import type { Ctx } from "../context";
import type { AskRow } from "../db/schema";
import { stateAt } from "../domain/closing";
import { STATE_WORDS } from "../domain/state-words";

export function Time({ at }: { at: number }): JSX.Element {
  return <time datetime={new Date(at).toISOString()}>{utcTime(at)}</time>;
}

export function SeverityTag({ rank }: { rank: number }): JSX.Element {
  return <span class={`tag ${SEVERITIES[rank]}`}>{SEVERITIES[rank]}</span>;
}

export function AskState({
  ask,
  now,
}: {
  ask: Pick<AskRow, "state" | "due_at" | "received_at" | "ends_at">;
  now: number;
}): JSX.Element {
  const state = stateAt(ask, now);
  return (
    <>
      <span class={`tag ${state}`}>{STATE_WORDS[state]}</span>{" "}
      <span class="quiet progress">
        {state === "waiting" && (ask.received_at ? "on their machine" : "not yet on their machine")}
        {state === "granted" && (
          <>
            until <Time at={ask.ends_at ?? 0} />
          </>
        )}
      </span>
    </>
  );
}

export function Field({
  label,
  hint,
  ...input
}: { label: string; hint?: string } & JSX.IntrinsicElements["input"]): JSX.Element {
  return (
    <label>
      {label}
      <input {...input} />
      {hint && <small>{hint}</small>}
    </label>
  );
}

export function Choice({
  label,
  name,
  value,
  options,
}: {
  label: string;
  name: string;
  value?: string | undefined;
  options: readonly (string | readonly [string, string])[];
}): JSX.Element {
  return (
    <label>
      {label}
      <select name={name}>
        {options
          .map((option) => (typeof option === "string" ? [option, option] : option))
          .map(([each, words]) => (
            <option value={each} selected={each === value}>
              {words}
            </option>
          ))}
      </select>
    </label>
  );
}

/** A button that posts. With `confirm`, it first unfolds to say what will happen. */
export function Action({ to, label, confirm }: { to: string; label: string; confirm?: string }): JSX.Element {
  const form = (
    <form method="post" action={to}>
      {confirm && <p>{confirm}</p>}
      <button type="submit" class={confirm ? "danger" : "plain"}>
        {label}
      </button>
    </form>
  );
  if (!confirm) return form;
  return (
    <details class="confirm">
      <summary>{label}…</summary>
      {form}
    </details>
  );
}

export function Table({
  label,
  columns,
  empty,
  rows,
}: {
  label: string;
  columns: string[];
  empty: string;
  rows: Child[][];
}): JSX.Element {
  if (rows.length === 0) return <p class="empty">{empty}</p>;
  return (
    <section class="table" aria-label={label} tabindex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th scope="col">{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells) => (
            <tr>
              {cells.map((cell, index) => (
                <td data-label={columns[index]}>
                  <div>{cell}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

export const withQuery = (c: Ctx, change: Record<string, string | number>, path = c.req.path): string =>
  `${path}?${new URLSearchParams({ ...c.req.query(), ...change } as Record<string, string>)}`;

export function Pager({ c, page, more }: { c: Ctx; page: number; more: boolean }): JSX.Element {
  return (
    <nav class="pager" aria-label="Pages">
      {page > 1 && <a href={withQuery(c, { page: page - 1 })}>Previous page</a>}
      {more && <a href={withQuery(c, { page: page + 1 })}>Next page</a>}
    </nav>
  );
}

/** A value that is shown this once. */
export function Once({ label, value, children }: { label: string; value: string; children?: Child }): JSX.Element {
  return (
    <div class="card">
      <Field label={label} value={value} readonly class="once" />
      {children && <p class="quiet">{children}</p>}
    </div>
  );
}
