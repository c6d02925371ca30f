import { CLASS_NAMES, type Counts, type ScrubClass } from "./classes";
import { type Layer, layersOf } from "./encoded";
import { keepingJson } from "./json";
import { KnownValues } from "./known-values";
import { MarkedVariants } from "./marked";
import { Placeholders } from "./placeholders";
import type { Span } from "./rule";
import { RULES } from "./rules";
import { isCommonWord } from "./rules/values";
import type { PatternSearch } from "./team-patterns";
import { TriggerScan } from "./triggers";
import { PLACEHOLDER, View } from "./view";

export interface ScrubOptions {
  /** Secrets known from elsewhere, such as the repo's `.env` files. */
  secrets?: readonly string[];
  /** Passages that the developer marked. */
  marked?: readonly string[];
  teamPatterns?: PatternSearch;
  keep?: readonly ScrubClass[];
}

/** A removed value. It holds no trace of the value: `id` only tells equal values from different ones. */
export interface Removal {
  class: ScrubClass;
  id: number;
}

/** Scrubbed text whose placeholders are not yet numbered. */
export type Scrubbed = (string | Removal)[];

interface Scanned {
  view: View;
  found: Span[];
  layers: { layer: Layer; inside: Scanned }[];
}

const DEEPEST_ENCODING = 3;
const RANK = new Map(CLASS_NAMES.map((name, rank) => [name, rank]));
const PERSONAL_FROM = RANK.get("payment-card") as number;
const rankOf = (span: Span): number => RANK.get(span.class) as number;
let triggers: TriggerScan | undefined;

/** Joins overlapping spans, so that each removal counts once, under one class. */
function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (!last || span.start >= last.end) result.push({ ...span });
    else {
      last.end = Math.max(last.end, span.end);
      if (rankOf(span) < rankOf(last)) last.class = span.class;
    }
  }
  return result;
}

/** A value without its escapes, so that it has one placeholder however it is written. */
function unwrapped(value: string): string {
  const text = /[\\\x1b]/.test(value) ? new View(value).text : value;
  return text.replace(/%([0-9A-F]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

/** The password inside a base64 value, as of a Kubernetes Secret or basic authentication. It may next be shown decoded. */
function decodedPassword(value: string): string {
  if (!/^(?:[A-Za-z\d+/]{4}){2,64}(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/.test(value)) return "";
  return /^(?:[\w.@-]*:)?([!-~]{6,})\n?$/.exec(Buffer.from(value, "base64").toString("latin1"))?.[1] ?? "";
}

/**
 * Scrubs the texts of one session together. `learn` every text first, those that will not be sent too; each call
 * returns a function that gives the scrubbed text, with every value removed that any of the texts gave away.
 */
export class Scrubber {
  private readonly known = new KnownValues();
  private readonly removals = new Map<string, Removal>();
  private readonly variants: MarkedVariants | undefined;

  constructor(private readonly options: ScrubOptions = {}) {
    this.variants = options.marked?.length ? new MarkedVariants(options.marked) : undefined;
    for (const value of options.marked ?? []) this.known.add(new View(value).text.trim(), "marked", true);
    for (const value of options.secrets ?? []) this.remember(new View(value).text, "secret");
  }

  /** A buffer is taken as a `View` takes it, and what is left of it comes back with one character for each byte. */
  learn(source: string | Buffer): () => Scrubbed {
    const scanned = this.scan(source, 0);
    const { raw } = scanned.view;
    return () => {
      const spans = this.collect(scanned);
      this.options.teamPatterns?.(raw, spans);
      return this.cut(scanned.view, keepingJson(raw, merged(spans)));
    };
  }

  private remember(value: string, name: ScrubClass): void {
    if (value.length < 4 || value.includes(PLACEHOLDER) || isCommonWord(value)) return;
    this.known.add(value, name);
    // Base64 of so little is too short to be noticed and decoded.
    if (value.length < 9 && name !== "user-name")
      for (const text of [value, `${value}\n`]) this.known.add(btoa(text).replace(/=+$/, ""), "encoded-secret");
  }

  private scan(source: string | Buffer, depth: number): Scanned {
    const view = new View(source);
    const { bytes, text } = view;
    triggers ??= new TriggerScan(RULES);
    let found: Span[] = [];
    triggers.run(bytes, text, found);
    const { keep } = this.options;
    if (keep) found = found.filter((span) => !keep.includes(span.class));
    const secrets = merged(found.filter((span) => rankOf(span) < PERSONAL_FROM));
    let covering = 0;
    for (const span of found.sort((a, b) => a.start - b.start)) {
      while ((secrets[covering]?.end ?? Number.POSITIVE_INFINITY) <= span.start) covering++;
      // In "user:password@host" the password and host only look like an e-mail address.
      const shadowed = rankOf(span) >= PERSONAL_FROM && (secrets[covering]?.start ?? span.end) < span.end;
      if (shadowed && span.class === "email") span.end = span.start;
      const value = text.slice(span.start, span.end);
      this.remember(value, span.class);
      if (rankOf(span) < PERSONAL_FROM) this.remember(decodedPassword(value), span.class);
      if (span.class === "private-key")
        for (const line of value.match(/[A-Za-z0-9+/]{40,}/g) ?? []) this.remember(line, span.class);
    }
    const layers = depth < DEEPEST_ENCODING ? layersOf(bytes, text) : [];
    return {
      view,
      found: found.filter((span) => span.end > span.start),
      layers: layers.map((layer) => ({ layer, inside: this.scan(layer.text, depth + 1) })),
    };
  }

  /** Everything to remove, placed in the text as it was before its view was taken. */
  private collect({ view, found, layers }: Scanned): Span[] {
    const spans = [...found];
    this.known.find(view.bytes, view.text, spans);
    this.variants?.find(view, spans);
    for (const { layer, inside } of layers) {
      const { origins, start, end } = layer;
      const hidden = this.collect(inside);
      if (origins) {
        for (const span of hidden)
          spans.push({ ...span, start: origins[span.start] as number, end: origins[span.end] as number });
      } else if (hidden[0]) {
        const secret = hidden.some((span) => rankOf(span) < PERSONAL_FROM);
        spans.push({ start, end, class: secret ? "encoded-secret" : hidden[0].class });
      }
    }
    return spans.map((span): Span => {
      const [start, end] = view.toRaw(span.start, span.end);
      return { start, end, class: span.class };
    });
  }

  private cut(view: View, spans: Span[]): Scrubbed {
    const { raw } = view;
    const parts: Scrubbed = [];
    let from = 0;
    for (const span of spans) {
      const value = view.written(span.start, span.end);
      const key = unwrapped(value);
      const removal = this.removals.get(key) ?? { class: span.class, id: this.removals.size };
      this.removals.set(key, removal);
      // A JSON number becomes a string, in quotes of the same depth as its key's.
      const quote =
        (span.number && '"') ||
        (/^\d+$/.test(value) && /(\\*")\s*:\s*$/.exec(raw.slice(Math.max(from, span.start - 12), span.start))?.[1]) ||
        "";
      parts.push(raw.slice(from, span.start) + quote, removal);
      if (quote) parts.push(quote);
      from = span.end;
    }
    parts.push(raw.slice(from));
    return parts;
  }
}

export function scrub(raw: string, options?: ScrubOptions): { text: string; counts: Counts } {
  const placeholders = new Placeholders();
  return { text: placeholders.fill(new Scrubber(options).learn(raw)()), counts: placeholders.counts };
}
