import type { Random } from "../random";

export type Maker = (random: Random) => string;

const DIGITS = "0123456789";
const UPPER = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const ALNUM = UPPER + UPPER.toLowerCase() + DIGITS;
const CLASSES: Record<string, string> = {
  a: ALNUM,
  b: `${ALNUM}+/`,
  d: DIGITS,
  h: "0123456789abcdef",
  l: UPPER.toLowerCase() + DIGITS,
  u: `${UPPER}234567`,
  w: `${ALNUM}_-`,
};
const WORDS = "dragon monkey sunshine tiger winter falcon coffee purple rocket maple otter banana".split(" ");

export const base64 = (text: string): string => Buffer.from(text).toString("base64");

/** One of the space-separated shapes, in which `<h32>` stands for 32 characters of the class `h`. */
export const shaped =
  (shapes: string): Maker =>
  (random) =>
    random
      .pick(shapes.split(" "))
      .replace(/<([a-z])(\d+)>/g, (_, name: string, length: string) => random.text(Number(length), CLASSES[name]));

export const uuid: Maker = shaped("<h8>-<h4>-4<h3>-a<h3>-<h12>");
export const opaque: Maker = shaped("<a32> <h32> <h40> <a20> <w43> <b40> <h64> <l24> <h8>-<h4>-4<h3>-9<h3>-<h12>");

export const weak: Maker = (random) => {
  const word = random.pick(WORDS);
  const capital = word.charAt(0).toUpperCase() + word.slice(1);
  return random.pick([
    `${word}${random.below(900) + 10}`,
    `${capital}${2000 + random.below(27)}!`,
    `${capital}_${random.pick(WORDS)}${random.below(99)}`,
    `${word.replace(/o/g, "0").replace(/e/g, "3").replace(/a/g, "4")}X`,
    `${word}-${random.pick(WORDS)}-${random.below(99)}`,
  ]);
};
export const wordy: Maker = (random) => random.pick(WORDS) + random.pick(["", "-"]) + random.pick(WORDS);
export const symbolic: Maker = (random) =>
  random.text(4) + random.pick("!#$%^&*@") + random.text(5) + random.pick("!#%^*+~?") + random.text(3);
export const password: Maker = (random) => random.pick([weak, weak, symbolic, shaped("<a12> <a16>")])(random);
export const plainPassword: Maker = (random) => random.pick([weak, weak, wordy, shaped("<a12> <a16>")])(random);
export const passphrase: Maker = (random) => [0, 1, 2].map(() => random.pick(WORDS)).join(random.pick("--._"));
export const anyPassword: Maker = (random) => random.pick([weak, weak, passphrase, shaped("<a12> <a16>")])(random);
export const basic: Maker = (random) => base64(`deploy:${weak(random)}`);

export const jwt: Maker = (random) =>
  [
    { alg: "HS256", typ: "JWT" },
    { sub: random.hex(8), iat: 1.7e9 + random.below(1e7) },
  ]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .concat(shaped("<w43>")(random))
    .join(".");

export const card =
  (gap: string): Maker =>
  (random) => {
    const body = random.pick(["4539", "4916", "5274", "5412", "6011", "2223"]) + random.text(11, DIGITS);
    const sum = [...body].reduce((all, digit, at) => all + Number(at % 2 ? digit : "0246813579"[Number(digit)]), 0);
    return `${body}${(10 - (sum % 10)) % 10}`.replace(/(\d{4})(?=\d)/g, `$1${gap}`);
  };

export const iban =
  (gap: string): Maker =>
  (random) => {
    const account = shaped("DE<d18> GBNWBK<d14> FR<d23> NLABNA<d10> ES<d20> CH<d17> BE<d12>")(random);
    const [country, body] = [account.slice(0, 2), account.slice(2)];
    const number = `${body}${country}00`.replace(/[A-Z]/g, (letter) => String(letter.charCodeAt(0) - 55));
    const check = String(98n - (BigInt(number) % 97n)).padStart(2, "0");
    return `${country}${check}${body}`.replace(/(.{4})(?=.)/g, `$1${gap}`);
  };

export const phone =
  (shapes: string[]): Maker =>
  (random) =>
    random.pick(shapes).replace(/#/g, () => random.pick("23456789"));

export const login: Maker = (random) =>
  random.pick(["mira", "jonas", "tkoh", "anika", "pablo", "yuki"]) + random.pick(["berg", ".okafor", "_r", "82", "-w"]);
export const email: Maker = (random) =>
  `${login(random)}${random.pick(["", "", "+ci"])}@${random.pick(["gmail.com", "northwind.io", "uni-bonn.de", "mail.fabrikam.co.uk"])}`;
export const ipv4: Maker = (random) =>
  [random.pick([18, 34, 52, 81, 104, 142, 185, 213]), random.below(256), random.below(256), 1 + random.below(254)].join(
    ".",
  );
export const ipv6: Maker = shaped("2a03:2880:f<h3>:8<h1>::2<h3> 2600:1f18:4<h3>:a<h3>:1<h3>:b<h3>:c<h3>:9<h3>");
