import type { Rule, Span } from "../rule";
import { type Member, readMembers } from "./members";
import { isSurelyPassword, looksLikeKey, mayBePassword } from "./passwords";
import { isPathOrUrl, isStandIn } from "./values";

/** Looks for a secret among the arguments of a function whose name ends in one of these. */
function call(endings: string, judge: Parameters<typeof readMembers>[3]): Rule {
  const names = endings.trim().split(/\s+/);
  return {
    triggers: names.map((name) => `${name}(`),
    pattern: new RegExp(
      `(?:${names.join("|").replaceAll(".", "\\.")})\\(((?:[^()]{1,300}(?![^()])|\\([^()]{0,200}\\)){1,6})`,
      "iy",
    ),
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
     mysqli_connect mysql_connect sequelize bind_s ldap_bind auth.basic credentials.basic authenticationtoken wifi.begin create_user create_superuser`,
    (member) => isLogin(member) && mayBePassword(member.value) && "password",
  ),
  call(
    "connect connection bind ftp ftp_tls",
    (member) => isLogin(member) && isSurelyPassword(member.value) && "password",
  ),
  // A password, first
  call(
    "bcrypt.hash bcrypt.compare hashsync comparesync hashpw checkpw password_hash password_verify hashpassword argon2.hash",
    ({ value, place }) => place === 0 && !isStandIn(value) && !isPathOrUrl(value) && "password",
  ),
  // A key, which a person may have chosen
  call(
    `jwt.sign jwt.verify jwt.encode jwt.decode hmac hmac.new hmac256 hmacshakeyfor cipheriv secretkeyspec securitykey fernet
     cookieparser cookiestore serializer`,
    ({ value, name }) =>
      !name &&
      (looksLikeKey(value) || isSurelyPassword(value) || (/[- ]/.test(value) && mayBePassword(value))) &&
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
