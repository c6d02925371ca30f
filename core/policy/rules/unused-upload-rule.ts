import { takesUploads } from "../config";
import { indexRule, type Rule } from "../rule";
import { QUOTAS } from "../schema/policy";
import { entriesAt, flagAt, textsAt } from "../toml/tree";

/** An upload rule with no upload, or no rule, to act on. */
export const unusedUploadRule: Rule = indexRule("unused-upload-rule", "warning", (index, report) => {
  const { policy } = index;
  if (!policy || !index.role) return;
  const attests = textsAt(policy, "required_attestations").length > 0;
  const audits = flagAt(policy, "quota_audit");
  const unused = (message: string, ...keys: string[]): void => {
    for (const entry of entriesAt(policy, ...keys)) report(entry, message);
  };
  if (!takesUploads(index) && index.layers.length >= textsAt(index.table, "layers").length) {
    unused(
      "Nothing can be uploaded to this index, and only uploads are judged by this.",
      ...QUOTAS,
      ...(attests ? ["required_attestations"] : []),
      ...(audits ? ["quota_audit"] : []),
    );
  } else if (audits && entriesAt(policy, ...QUOTAS, "max_resource_size_bytes", "max_project_size_bytes").length === 0)
    unused("There is no quota here to audit, and this softens no other rule.", "quota_audit");
  if (!attests) unused("With no `required_attestations`, this does nothing.", "attestation_mode");
  if (index.ecosystem === "oci") unused("An OCI index ignores this limit.", "max_resource_size_bytes");
});
