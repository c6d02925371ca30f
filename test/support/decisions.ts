import { DAY } from "../../core/words";
import { Peryx, startUpstream } from "../../scripts/tools/peryx";

const file = (filename, days = 30) => ({
  filename,
  size: 10,
  "upload-time": new Date(Date.now() - days * DAY).toISOString(),
});

/** A real Peryx with two indexes over a stub upstream, and the policy text that it runs. */
export async function startRecorded() {
  const upstream = await startUpstream((name) =>
    name === "big"
      ? Array.from({ length: 120 }, (_, at) => file(`big-9.${at}.tar.gz`))
      : [file(`${name}-1.0.tar.gz`), file(`${name}-1.1.tar.gz`, 2), file(`${name}-3.0.tar.gz`)],
  );
  const index = (name, secret) =>
    `[[index]]\nname = "${name}"\nroute = "team/${name}"\nupstream = [{ name = "u", url = "${upstream.origin}/s/" }]\naccess_token = [{ name = "a", secret = "${secret}", actions = ["write"] }, { name = "b", secret = "read-${secret}", actions = ["read"] }]\n`;
  const text = `${index("mirror", "example")}\n[index.policy]\nblock_projects = ["Bad_Pkg", "unseen"]\nallow_versions = "<2"\nmin_release_age_secs = 604800\n\n${index("other", "another")}`;
  const peryx = await new Peryx().start(text);
  for (const name of ["big", "bad-pkg", "demo"]) await peryx.page("team/mirror", name);
  await peryx.page("team/other", "demo");
  return { peryx, text, stop: () => Promise.all([peryx.remove(), upstream.stop()]) };
}
