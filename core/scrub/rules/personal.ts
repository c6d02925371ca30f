import { BlockList, isIPv6 } from "node:net";
import { lineBefore, type Rule, type Span, tailRule } from "../rule";

const NOT_MAILBOXES = /^(?:git|no-?reply|user|username|name|you|your[\w.-]*|email|someone|foo)$/i;
const NOT_DOMAINS =
  /\.(?:png|jpe?g|gif|svg|webp|[cm]?[jt]sx?|css|json|service|socket|timer|target|local|internal|lock|patch|tgz|gz)$|^(?:openssh\.com|libssh\.org)$/i;
const SHARED_ACCOUNTS =
  /^(?:user|users|username|name|you|me|your[\w-]*|runner|runneradmin|ubuntu|ec2-user|node|app|vscode|circleci|linuxbrew|jenkins|travis|vagrant|git|shared|public|default|all|guest|index|page|jovyan|foo|example|someone|settings|profile|dashboard|feed|about|account|login|search|components|layout)$/i;
const IBAN_LENGTHS = new Map(
  (
    "AD24 AE23 AL28 AT20 AZ28 BA20 BE16 BG22 BH22 BR29 BY28 CH21 CR22 CY28 CZ24 DE22 DK18 DO28 EE20 EG29 ES24 FI18 " +
    "FO18 FR27 GB22 GE22 GI23 GL18 GR27 GT28 HR21 HU28 IE22 IL23 IQ23 IS26 IT27 JO30 KW30 KZ20 LB28 LC32 LI21 LT20 " +
    "LU20 LV21 MC27 MD24 ME22 MK19 MR27 MT31 MU30 NL18 NO15 PK24 PL28 PS29 PT25 QA29 RO24 RS22 SA24 SC31 SE24 SI19 " +
    "SK24 SM27 TL23 TN24 TR26 UA29 VA22 VG24 XK20"
  )
    .split(" ")
    .map((entry) => [entry.slice(0, 2), Number(entry.slice(2))]),
);

const notPublic = new BlockList();
for (const range of "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3".split(
  " ",
)) {
  const [address = "", prefix] = range.split("/");
  notPublic.addSubnet(address, Number(prefix));
}

function isPublicV4(value: string, match: RegExpExecArray): boolean {
  if (
    /^(?:10|127|192\.168|0)\./.test(value) ||
    value.split(".").some((part) => Number(part) > 255 || /^0\d/.test(part))
  )
    return false;
  const before = lineBefore(match.input, match.index, 32);
  const version = /(?:version|ver|release|build|section|oid|chrome|rv)\W{0,5}(?:is |to )?$|(?:==|>=|<=|~=)$/i.test(
    before,
  );
  const suffix = /(?:[A-Za-z]\/|[a-z]-)$/.test(before) && /^1?\d\.|\.0\./.test(value);
  // Four small numbers are a version far more often than an address, unless the line says otherwise.
  const small =
    /^\d\.\d{1,2}\.\d{1,2}\.\d{1,2}$/.test(value) &&
    !/\bip|addr|host|ssh|ping|server|\/\/|@/i.test(before) &&
    (!/from/i.test(before) || /grad|updat|bump|migrat/i.test(before));
  return (
    !version &&
    !suffix &&
    !small &&
    !/^(?:8\.8\.[48]\.[48]|1\.1\.1\.1|1\.2\.3\.4)$/.test(value) &&
    !notPublic.check(value)
  );
}

function isCard(value: string): boolean {
  const digits = value.replace(/\D/g, "");
  if (!/^(?:4\d{15}(?:\d{3})?|4\d{12}|(?:5[1-5]|2[2-7]|35|6[0245])\d{14}|3[47]\d{13}|3[0689]\d{12})$/.test(digits))
    return false;
  let sum = 0;
  for (const [place, digit] of [...digits].reverse().entries())
    sum += place % 2 ? (Number(digit) * 2) % 9 || Number(digit) : Number(digit);
  return sum % 10 === 0;
}

function readIban(match: RegExpExecArray, _text: string, found: Span[]): void {
  const length = IBAN_LENGTHS.get(match[0].slice(0, 2).toUpperCase()) ?? 0;
  const written = new RegExp(`^(?:[ +-]?[A-Z0-9]){${length}}(?![A-Z0-9])`, "i").exec(match[0])?.[0];
  if (!written || /^[\da-f-]*[a-f][\da-f-]*$/.test(written.slice(2))) return;
  const compact = written.replace(/[ +-]/g, "");
  let remainder = 0;
  for (const letter of compact.slice(4) + compact.slice(0, 4))
    remainder = Number(`${remainder}${Number.parseInt(letter, 36)}`) % 97;
  if (remainder === 1) found.push({ start: match.index, end: match.index + written.length, class: "iban" });
}

function readEmail(match: RegExpExecArray, text: string, found: Span[]): void {
  const [rest, written = "", domain = ""] = match;
  const mailbox = written.replace(/^[.+%-]+/, "");
  const start = match.index - mailbox.length;
  const login = /(?:\/\/(?:[^\s/]*:)?|\b(?:ssh|scp|sftp|rsync) (?:-\S+ (?:[^\s-]\S* )?|\S*[./]\S* ){0,4})$/.test(
    lineBefore(text, start, 80),
  );
  if (
    mailbox &&
    !login &&
    !NOT_MAILBOXES.test(mailbox) &&
    !NOT_DOMAINS.test(domain) &&
    !/^(?:test|admin|info|hello|support|john|jane)\d?@example\./.test(mailbox + rest)
  ) {
    found.push({ start, end: match.index + rest.length, class: "email" });
  }
}

const digitsBetween =
  (least: number, most: number) =>
  (value: string): boolean => {
    const count = value.replace(/\D/g, "").length;
    return count >= least && count <= most && !/^\d{4}-\d\d-\d\d/.test(value);
  };

export const personal: Rule[] = [
  {
    triggers: ["@"],
    pattern:
      /(?=@[\w\xc0-\xff-]{1,63}\.)(?<=((?:[\w.]{0,32}\b[oOdD]')?[\w.+%\xc0-\xff-]{1,64}))@((?:[A-Za-z0-9\xc0-\xff-]{1,63}\.){1,6}[A-Za-z]{2,24})(?![\w(])/y,
    read: readEmail,
  },
  tailRule(
    "payment-card",
    ["0000 0000", "0000-0000", "0000+0000", "0000000000000"],
    /(?<![\w.]|\w-)[2-6]\d{3}(?:\d{9,15}|(?:[ +-]\d{4}){3}|[ +-]\d{6}[ +-]\d{4,5})(?![\w-]|\.\d)/y,
    isCard,
  ),
  {
    triggers: [...IBAN_LENGTHS.keys()].map((country) => `${country}00`),
    pattern: /(?<![\w+])[A-Z]{2}\d\d(?:[ +-]?[A-Z0-9]){11,30}/iy,
    read: readIban,
  },
  tailRule(
    "phone",
    ["+0"],
    /(?<![\w.)\]]|\w[+-])\+[1-9]\d{0,2}(?:[ .-]?\(\d{1,4}\))?(?:[ .-]?\d){6,13}(?![\w:]|\.\d)/y,
    (value, match) =>
      digitsBetween(9, 15)(value) &&
      !/^\+\d+\.\d+$/.test(value) &&
      (/[ (-]/.test(value) || (value.length > 11 && match.input[match.index - 1] !== "\n")),
  ),
  tailRule("phone", ["(+0"], /\(\+[1-9]\d{0,2}\)(?:[ .-]?\d){7,12}(?!\w)/y),
  // British and French numbers as they are written at home
  tailRule(
    "phone",
    ["000 0000 0000", "0000 000 0000", "00000 000000", "00 00 00 00 00"],
    /(?<![\w.-]|\d )0(?:2\d \d{4} \d{4}|[1-38]\d\d \d{3} \d{4}|[17]\d{3} \d{6}|[67](?: \d\d){4})(?!\w| [\da-f]{2}\b)/y,
  ),
  tailRule("phone", ["(000)"], /\([2-9]\d\d\) ?\d{3}[ .-]\d{4}(?!\d)/y),
  tailRule(
    "phone",
    ["000-000-0000", "000.000.0000"],
    /(?<![\w.]|\w-(?<!\b1-))[2-9]\d\d[.-]\d{3}[.-]\d{4}(?![\w-]|\.\d)/y,
  ),
  tailRule(
    "phone",
    ["phone", "mobile", "tel", "cell", "fax", "call ", "whatsapp", "msisdn"],
    /(?:phone|mobile|(?<![a-z])(?:tel|cell|fax)|call (?:me|him|her|us|them)|whatsapp|msisdn)(?:[_ ]?(?:number|no|num))?(?: (?:is|on|at))?["'\x01]?[ :=.>]{1,4}["'\x01]?([(+]?\d[\d ().-]{6,18}\d)(?!\w)/iy,
    digitsBetween(8, 15),
  ),
  tailRule(
    "ip-address",
    ["0.0.", "0.00.", "0.000.", "00.0.", "00.00.", "00.000.", "000.0.", "000.00.", "000.000."],
    /(?<![\w.%])\d{1,3}(?:\.\d{1,3}){3}(?![\w]|\.\d|-[a-z])/y,
    isPublicV4,
  ),
  tailRule(
    "ip-address",
    [
      "0000:",
      "0a00:",
      "0a0a:",
      "0a0b:",
      "0a0c:",
      "0a0d:",
      "0a0e:",
      "0a0f:",
      "000a:",
      "000b:",
      "000c:",
      "000d:",
      "000e:",
      "000f:",
      "0c0f:",
    ],
    /(?<!\w|\b[0-9a-f]{1,4}:|::)2[04-8ac][0-9a-f]{2}(?::[0-9a-f]{0,4}){2,7}(?![\w:])/iy,
    (value) => isIPv6(value) && !/^2001:0?db8:|^\w+(?::\w+)?::$/i.test(value),
  ),
  // As tcpdump writes it, with its port
  tailRule(
    "ip-address",
    ["ip 0", "> 0"],
    /(?:IP|>) (\d{1,3}(?:\.\d{1,3}){3})(?=\.(?:\d{1,5}|[a-z]{3,8})(?: >|:))/y,
    isPublicV4,
  ),
  tailRule("ip-address", ["ec0-0"], /ec2-(\d{1,3}(?:-\d{1,3}){3})(?=\.)/y),
  // A home path as agents flatten it into a folder's name
  tailRule(
    "user-name",
    ["-users-", "-home-"],
    /(?<=projects[\\/](?:[A-Z]-)?)-(?:Users|home)-([A-Za-z]\w{1,38})/y,
    (value) => !SHARED_ACCOUNTS.test(value),
  ),
  tailRule(
    "user-name",
    ["/home/", "/users/", "\\users\\", "\\home\\"],
    /(?:(?<![\w.}](?<!\/mnt\/[a-z]|\/[a-z]|\/var|\/export|\/Data|\/\/file|_mnt|\/host|-[IL]))\/(?:home|Users)\/|(?<=wsl[\w$.\\-]{2,40})\\home\\|(?<=:)[\\/][Uu]sers[\\/])((?<=\\)[A-Z][a-z]{1,20} [A-Z][a-z]{1,20}(?=\\)|[A-Za-z\xc0-\xff](?:[\w.\xc0-\xff-]{0,38}[\w\xc0-\xff])?)/y,
    (value) => !SHARED_ACCOUNTS.test(value) && !/\.(?:html|[jt]sx?|php|vue)$/.test(value),
  ),
];
