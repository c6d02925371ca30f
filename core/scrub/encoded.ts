import { isUtf8 } from "node:buffer";
import { GUTTER } from "./rule";

/** A stretch of text that hides other text. */
export interface Layer {
  /** As a `View` takes it. */
  text: string | Buffer;
  start: number;
  end: number;
  /** For each decoded position, where it came from. Base64 has none: it can only be removed whole. */
  origins?: number[];
}

const SHORTEST_BASE64 = 12;
const BASE64 = new Uint8Array(256);
for (const letter of "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/_-")
  BASE64[letter.charCodeAt(0)] = 1;
const SEXTETS = new Uint8Array(256);
[..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"].forEach((letter, value) => {
  SEXTETS[letter.charCodeAt(0)] = value;
});
SEXTETS[45] = 62;
SEXTETS[95] = 63;

const SHORTEST_URL_ENCODED = 6;
const CONTINUED = new RegExp(`\\r?\\n${GUTTER}?[ \\t]{0,12}([A-Za-z0-9+/]{2,128})(?![^=\\s"\x01])`, "y");
const PERCENT = /%[0-9A-Fa-f]{2}/g;
const URL_END = /[\s"<>\x01\x02]/g;

const sourceOf = (bytes: Buffer): string | Buffer => (isUtf8(bytes) ? bytes : bytes.toString("latin1"));

const printable = (byte: number): boolean =>
  (byte >= 32 && byte < 127) || byte === 10 || byte === 13 || byte === 9 || byte === 27;

/** Decodes the first nine bytes by hand, which turns away identifiers and paths without an allocation. */
function opensAsText(bytes: Uint8Array, start: number): boolean {
  for (let at = start; at < start + SHORTEST_BASE64; at += 4) {
    let bits = 0;
    for (let next = at; next < at + 4; next++) bits = (bits << 6) | (SEXTETS[bytes[next] as number] as number);
    if (!printable(bits >> 16) || !printable((bits >> 8) & 255) || !printable(bits & 255)) return false;
  }
  return true;
}

/** Where the next long enough run of the alphabet starts. It probes ahead and walks back, stepping over ordinary words. */
function nextRun(bytes: Uint8Array, from: number): number {
  const alphabet = BASE64;
  const last = bytes.length - SHORTEST_BASE64;
  for (let start = from; start <= last; ) {
    let probe = start + SHORTEST_BASE64 - 1;
    while (probe >= start && alphabet[bytes[probe] as number] !== 0) probe--;
    if (probe < start) return start;
    start = probe + 1;
  }
  return -1;
}

function base64Layers(bytes: Uint8Array, text: string, layers: Layer[]): void {
  for (let start = nextRun(bytes, 0); start >= 0; start = nextRun(bytes, start)) {
    let end = start + SHORTEST_BASE64;
    while (end < bytes.length && BASE64[bytes[end] as number]) end++;
    // It may follow a diff marker, a path or a name, all of which are written in its alphabet.
    const last = Math.min(end - SHORTEST_BASE64, start + 64);
    while (start <= last && !opensAsText(bytes, start)) {
      do start++;
      while (start <= last && (SEXTETS[bytes[start - 1] as number] as number) < 62);
    }
    if (start <= last) {
      let encoded = text.slice(start, end);
      for (let line = end - start; line >= 60 && line % 4 === 0; end = CONTINUED.lastIndex) {
        CONTINUED.lastIndex = end;
        const next = CONTINUED.exec(text);
        if (!next) break;
        encoded += next[1];
        line = (next[1] as string).length;
      }
      for (let padding = 0; padding < 2 && bytes[end] === 61; padding++) end++;
      layers.push({ text: sourceOf(Buffer.from(encoded, "base64")), start, end });
    }
    start = end + 1;
  }
}

const hexAt = (text: string, at: number): number => Number.parseInt(text.charAt(at), 16);
const codedAt = (text: string, at: number): number =>
  text[at] === "%" ? hexAt(text, at + 1) * 16 + hexAt(text, at + 2) : Number.NaN;

/** Decodes the escapes of bytes under `below`. */
function percentDecoded(text: string, start: number, end: number, below: number): Layer {
  const bytes = Buffer.allocUnsafe(end - start);
  const origins: number[] = [];
  const form = !text.slice(start, end).includes("%20");
  for (let at = start; at < end; ) {
    const code = text.charCodeAt(at);
    const coded = codedAt(text, at);
    bytes[origins.push(at) - 1] = coded < below ? coded : form && code === 43 ? 32 : code;
    at += coded < below ? 3 : 1;
  }
  return { text: sourceOf(bytes.subarray(0, origins.push(end) - 1)), start, end, origins };
}

function percentLayers(text: string, layers: Layer[]): void {
  PERCENT.lastIndex = 0;
  for (let floor = 0, hit = PERCENT.exec(text); hit; hit = PERCENT.exec(text)) {
    let start = hit.index;
    while (start > floor && text.charCodeAt(start - 1) > 32 && text[start - 1] !== '"') start--;
    URL_END.lastIndex = hit.index;
    const end = URL_END.exec(text)?.index ?? text.length;
    floor = end;
    PERCENT.lastIndex = end;
    if (end - start < SHORTEST_URL_ENCODED) continue;
    // "%DB_PASS%" is a variable, which shows in that it does not decode to UTF-8.
    const whole = percentDecoded(text, start, end, 256);
    layers.push(typeof whole.text === "string" ? percentDecoded(text, start, end, 128) : whole);
  }
}

const ENTITIES: Record<string, string> = {
  quot: '"',
  "#34": '"',
  "#x22": '"',
  apos: "'",
  "#39": "'",
  "#x27": "'",
  lt: "<",
  gt: ">",
  amp: "&",
};
const ENTITY = new RegExp(`&(${Object.keys(ENTITIES).join("|")});`, "g");

/** Each line that HTML or XML has escaped. */
function entityLayers(text: string, layers: Layer[]): void {
  ENTITY.lastIndex = 0;
  for (let hit = ENTITY.exec(text); hit; ) {
    const start = text.lastIndexOf("\n", hit.index) + 1;
    const end = text.indexOf("\n", hit.index) + 1 || text.length;
    const origins: number[] = [];
    let decoded = "";
    let at = start;
    for (; hit && hit.index < end; hit = ENTITY.exec(text)) {
      decoded += text.slice(at, hit.index) + ENTITIES[hit[1] as string];
      while (at <= hit.index) origins.push(at++);
      at = hit.index + hit[0].length;
    }
    decoded += text.slice(at, end);
    while (at <= end) origins.push(at++);
    layers.push({ text: decoded, start, end, origins });
  }
}

/** The base64, URL-encoded and HTML-escaped stretches of a text, decoded. */
export function layersOf(bytes: Uint8Array, text: string): Layer[] {
  const layers: Layer[] = [];
  base64Layers(bytes, text, layers);
  if (text.includes("%")) percentLayers(text, layers);
  if (text.includes("&")) entityLayers(text, layers);
  return layers;
}
