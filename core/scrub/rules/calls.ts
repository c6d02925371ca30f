import { QUOTES, type Rule, type Span } from "../rule";
import { type Member, readMembers } from "./members";
import { isPassphrase } from "./passphrases";
import { isLikelyPassword, isSurelyPassword, looksLikeKey, mayBePassword } from "./passwords";
import { isPathOrUrl, isStandIn } from "./values";

/** Up to the closing bracket. A string counts as one piece, whatever it holds. */
const ARGUMENTS = `(?:${[...QUOTES].map((quote) => `${quote}[^\\n${quote}]{0,512}${quote}`).join("|")}|[^()${QUOTES}]{1,200}|\\([^()]{0,200}\\)){1,16}`;

/** Looks for a secret among the arguments of a function whose name ends in one of these. */
function call(endings: string, judge: Parameters<typeof readMembers>[3]): Rule {
  const names = endings.trim().split(/\s+/);
  return {
    triggers: names.map((name) => `${name}(`),
    pattern: new RegExp(`(?:${names.join("|").replaceAll(".", "\\.")})\\((${ARGUMENTS})`, "iy"),
    read(match: RegExpExecArray, _text: string, found: Span[]): void {
      const inside = match[1] as string;
      if (/["'`\x01\x02]/.test(inside))
        readMembers(
          inside,
          match.index + match[0].length - inside.length,
          found,
          (member) => member.quoted && judge(member),
        );
    },
  };
}

const isLogin = ({ value, name, place }: Member): boolean =>
  !name && place > 0 && !/^[\w.]+[@=:;]\w+\.|^\w+=/.test(value);

/** Secrets that only their place in a call gives away. */
export const calls: Rule[] = [
  // A user's name, then a password
  call(
    `login signin sign_in auth authenticate authentication authenticator credential credentials getconnection pdo mysqli
     mysqli_connect mysql_connect sequelize bind_s ldap_bind client.bind auth.basic credentials.basic authenticationtoken
     wifi.begin create_user create_superuser`,
    (member) => isLogin(member) && mayBePassword(member.value) && "password",
  ),
  call(
    "login",
    (member) =>
      isLogin(member) &&
      /^[a-z-]{8,}$(?<!ing|ors|ers)|^[a-z ]+ \d+$/.test(member.value) &&
      !isStandIn(member.value) &&
      "password",
  ),
  call(
    "connect connection ftp ftp_tls",
    (member) =>
      isLogin(member) &&
      isLikelyPassword(member.value) &&
      !/[:/]|^[\d.]+$|^[A-Za-z]+[\d!]$/.test(member.value) &&
      "password",
  ),
  // A password, first
  call(
    "bcrypt.hash bcrypt.compare hashsync comparesync hashpw checkpw password_hash password_verify hashpassword argon2.hash hash::make",
    ({ value, place }) => place === 0 && !isStandIn(value) && !isPathOrUrl(value) && "password",
  ),
  // A key, which a person may have chosen
  call(
    `jwt.sign jwt.verify jwt.encode jwt.decode hmac hmac.new hmac256 hmacshakeyfor cipheriv secretkeyspec securitykey fernet
     cookieparser cookiestore serializer`,
    ({ value, name }) =>
      !name &&
      !/^(?:aes|des|x?chacha|sha|hmac)/i.test(value) &&
      (looksLikeKey(value) || isSurelyPassword(value) || isPassphrase(value)) &&
      "secret",
  ),
  // A key that a machine made
  call(
    `wallet from_key fromprivatekey privatekeytoaccount fromsecretkey encrypt decrypt cookie cookies.set credential
     credentials tokensource stripe twilio algoliasearch`,
    ({ value }) => looksLikeKey(value.replace(/^0x/, "")) && "secret",
  ),
  call(
    "client api sdk bot .init",
    ({ value, name }) => !name && looksLikeKey(value) && !/^[\da-f]{8}-/.test(value) && "secret",
  ),
];
