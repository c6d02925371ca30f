import { lineBefore, type Rule, type Span } from "../rule";
import { isLikelyPassword, isSurelyPassword, looksLikeKey, mayBePassword } from "./passwords";
import { endOf, valueAt } from "./value-at";
import { isHashOrId, isPathOrUrl, isStandIn } from "./values";

/** The value after `lead`, where `program` stands earlier on the line. `pick` finds the password inside it. */
function argument(
  triggers: string[],
  lead: RegExp,
  program: RegExp,
  pick = /^()(.+)/,
  accept = (_value: string): boolean => true,
): Rule {
  return {
    triggers,
    pattern: lead,
    read(match: RegExpExecArray, text: string, found: Span[]): void {
      const before = text.slice(Math.max(0, match.index - 300), match.index).replace(/\\\r?\n/g, " ");
      if (!program.test(lineBefore(before, before.length, 300))) return;
      const located = valueAt(text, match.index + match[0].length);
      const [, skipped = "", value = ""] =
        pick.exec(located?.quoted ? located.value : (located?.value.replace(/[;)]+$/, "") ?? "")) ?? [];
      if (
        !located ||
        value.length < 3 ||
        !accept(value) ||
        isStandIn(value) ||
        isPathOrUrl(value) ||
        (value[0] === "-" && !located.quoted)
      )
        return;
      const start = located.start + skipped.length;
      found.push({ start, end: endOf(text, { start, value, quoted: located.quoted }), class: "password" });
    },
  };
}

const after = (programs: string): RegExp => new RegExp(`\\b(?:${programs})\\b[^|;&]*$`);
const ANYWHERE = /^/;
const isChosenOrRandom = (value: string): boolean =>
  isSurelyPassword(value) && !isHashOrId(value) && !/:\d+(?:\/\w+)?$/.test(value);

/** Passwords that only their place in a command gives away. Flags that name a secret are read as assignments. */
export const commands: Rule[] = [
  argument([" -p"], / -p(?=[^\s-])(?!\d+:\d+\s)/y, after("mysql\\w*|mariadb[\\w-]*|7za?|rar|unrar")),
  argument([" -p"], / -p ?(?=\S)/y, /\bsshpass$/),
  argument(
    [" -p "],
    / -p (?!\d{1,5}(?::\d+)?\s)/y,
    after(
      "login|mongo(?:sh|dump|restore|export|import)?|cqlsh|cypher-shell|useradd|xfreerdp|(?:unlock|create)-keychain|rabbitmqadmin|ncftp\\w*|crackmapexec|nxc|evil-winrm|arangosh|couchbase-cli",
    ),
  ),
  argument(
    [" -p "],
    / -P /y,
    after("sqlcmd|bcp|osql|zip|unzip|mosquitto_[ps]ub|ipmitool|ssh-keygen|isql|tsql|security import|pk12util"),
  ),
  // Whatever the program
  argument(
    [" -p ", " /p ", " /p:", " -w "],
    / [-/][pPW][ :]/y,
    /^(?!.*\b(?:mkdir|cp|install|cargo|git)\b)/,
    undefined,
    isChosenOrRandom,
  ),
  argument(
    [" -p "],
    / -p /y,
    /(?<!(?:mysql|mariadb).*) -(?:u|U|-user(?:name)?)[ =]\S+[^|;&]*$/,
    undefined,
    (value) => isLikelyPassword(value) && !/^[\d.]+$|:\d+(?:\/\w+)?$/.test(value),
  ),
  argument([" /p:", " /p "], / \/p[: ]/y, / \/u[: ]|signtool/),
  argument(
    [" -k ", " -t "],
    / -[kt] /y,
    /\b(?:push|publish|upload|auth|login|codecov|register)\b[^|;&]*$/,
    undefined,
    looksLikeKey,
  ),
  argument(["cargo login ", "authtoken "], /(?:cargo login|authtoken) /y, ANYWHERE, undefined, looksLikeKey),
  argument([" -u "], / -u /y, after("curl"), /^()(.+)(?=:$)/, looksLikeKey),
  argument([" -a ", " -x ", " -c "], / -[AXc] /y, after("snmp\\w+"), undefined, mayBePassword),
  argument([" community "], / community /y, after("snmp-server"), undefined, mayBePassword),
  argument([" /user:"], / \/user:\S{1,80} (?![/*])/iy, /\bnet use\b/i),
  argument(["mosquitto_passwd "], /mosquitto_passwd (?:-c )?-b (?:\S{1,200} ){2}/y, ANYWHERE),
  argument(
    ["--from-literal"],
    /--from-literal[= ]/y,
    after("create secret"),
    /^(?!\w*(?:region|user|username|host|port|name|url|database|db|env)=)([^=]+=)(.+)$/i,
    isLikelyPassword,
  ),
  argument(
    ["echo ", "printf "],
    /(?:echo|printf) (?:-n )?(?=[^|\n]{3,300}\| ?base64(?! -[dD-]))/y,
    ANYWHERE,
    /^([\w.@-]+:)(\S+)$/,
    mayBePassword,
  ),
  argument(
    ["btoa(", "buffer.from(", "b00encode("],
    /(?:btoa|Buffer\.from|b64encode)\((?=b?["'`\x01])/y,
    ANYWHERE,
    /^([\w.@-]+:)(\S+)$/,
    mayBePassword,
  ),
  argument(
    [" secret ", " password "],
    / (?:secret|password) (?:\d )?/y,
    /(?:^|\W)(?:enable|username \S+(?: privilege \d+)?)$/,
    undefined,
    mayBePassword,
  ),
  argument([" on >"], / on >/y, /\b(?:set)?user \S+$/i),
  argument([" -u "], / -u /y, after("lftp"), /^([^,]+,)(.+)$/),
  argument(["mc alias set ", "mc config host add "], /mc (?:alias set|config host add) (?:\S{1,200} ){3}/y, ANYWHERE),
  argument(["stats auth "], /stats auth /y, ANYWHERE, /^([^:]+:)(.+)$/),
  argument([" -n "], / -N /y, after("ssh-keygen")),
  argument([" -a "], / -a /y, after("redis-cli|valkey-cli|redis-benchmark")),
  argument([" -w "], / -w /y, after("ldap[a-z]+|add-(?:generic|internet)-password")),
  argument([" -k "], / -k /y, after("openssl")),
  argument(
    [" -u", " --user", " --proxy-user", " -a ", " --auth"],
    / (?:-[uU] ?|-a |--(?:user|proxy-user|auth)[ =])/y,
    after("curl|https?|xh|wget|smbclient|etcdctl"),
    /^(?!https?:\/\/)([^:%]*[:%])(.+)$/,
  ),
  argument([" pass:"], / pass:/y, after("openssl")),
  argument(["identified "], /identified (?:with \w{1,40} )?by (?:password )?/iy, /user|grant|role|^\s*$/i),
  argument(["password '", "password n'"], /password N?(?=')/iy, /\b(?:create|alter|with|encrypted)\b/i),
  argument(
    ["htpasswd -"],
    /htpasswd -(?:[a-zA-Z]{0,4}b[a-zA-Z]{0,4}(?<!n[a-zA-Z]{0,4})(?: -\w)? \S{1,200}|(?=\w{0,4}b)\w{0,4}n\w{0,4}) \S{1,80} /y,
    ANYWHERE,
  ),
  argument(["rabbitmqctl "], /rabbitmqctl (?:add_user|change_password) \S{1,80} /y, ANYWHERE),
  argument(["auth "], /(?<=> |^|\n)AUTH (?:[a-z]{1,40} )?(?!PLAIN|LOGIN)/y, ANYWHERE),
  argument(
    ['"-p', "'-p", "\x01-p"],
    /["'\x01]-p(?:["'\x01], ?(?!.\d+(?::\d+)?\W)|(?=[^\s"'\x01-]))/y,
    after("mysql\\w*|sshpass|mongosh|login"),
  ),
  argument(["assword:"], /assword: ?["'\x01][^\n]{0,8}\n[^\n]{0,40}?\bsend(?:line\(| (?:-- )?)/y, ANYWHERE),
  argument(["net user "], /net user \S{1,80} (?![/*])/iy, ANYWHERE),
  argument(["wpa_passphrase "], /wpa_passphrase \S{1,80} /y, ANYWHERE),
  argument(["vault login ", "unseal "], /(?:vault login|unseal) (?=[\w.+/=]{20})/y, ANYWHERE),
  argument([" <<<"], / <<< ?/y, /sudo -\w*S|-stdin|with-token|passphrase-fd|kinit/),
  argument([" <<<"], / <<< ?/y, /chpasswd/, /^([^:]+:)(.+)$/),
  argument([" password "], / password /y, after("nmcli")),
  argument(["sqlplus "], /sqlplus (?:-\w{1,8} )?/y, ANYWHERE, /^(\w+\/)([^@]+)/),
  argument(["convertto-securestring "], /ConvertTo-SecureString (?:-String )?/iy, ANYWHERE),
  argument(
    ["echo ", "printf "],
    /(?:echo|printf) (?:-n |-e |["'\x01]%s\s?["'\x01] )?(?=[^|\n]{3,300}\|[^|\n]{0,120}(?:sudo -\w{0,2}S|-stdin|with-token|secret (?:set|put|create)|secrets (?:create|versions)|passphrase-fd|kinit))/y,
    ANYWHERE,
  ),
  argument(["echo "], /echo (?=[^|\n]{3,300}\| ?(?:sudo )?chpasswd)/y, ANYWHERE, /^([^:]+:)(.+)$/),
  argument([" --body ", " -b "], / (?:--body|-b) /y, after("gh secret set")),
  argument(
    [" --secret-string ", " --value "],
    / --(?:secret-string|value) /y,
    /secret|password|token|SecureString/i,
    /^()([^{].*)$/,
  ),
];
