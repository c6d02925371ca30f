import type { Rule } from "../rule";
import { allTypesBlocked } from "./all-types-blocked";
import { allowedAndBlocked } from "./allowed-and-blocked";
import { delayedOwnUploads } from "./delayed-own-uploads";
import { deniedByLayer } from "./denied-by-layer";
import { dependencyConfusion } from "./dependency-confusion";
import { duplicateEntry } from "./duplicate-entry";
import { duplicateIndex } from "./duplicate-index";
import { duplicateName } from "./duplicate-name";
import { emptyAllowList } from "./empty-allow-list";
import { emptyLayers } from "./empty-layers";
import { globInList } from "./glob-in-list";
import { impossibleTag } from "./impossible-tag";
import { invalidAuth } from "./invalid-auth";
import { invalidAvailability } from "./invalid-availability";
import { invalidRole } from "./invalid-role";
import { invalidRoute } from "./invalid-route";
import { invalidSecret } from "./invalid-secret";
import { invalidServer } from "./invalid-server";
import { invalidUpstream } from "./invalid-upstream";
import { invalidValue } from "./invalid-value";
import { invalidWriteTarget } from "./invalid-write-target";
import { layerCycle } from "./layer-cycle";
import { misplacedWildcard } from "./misplaced-wildcard";
import { missingAnyPlatform } from "./missing-any-platform";
import { missingKey } from "./missing-key";
import { mixedEcosystems } from "./mixed-ecosystems";
import { notAName } from "./not-a-name";
import { openLayer } from "./open-layer";
import { protectedOwnUploads } from "./protected-own-uploads";
import { refusedAtStart } from "./refused-at-start";
import { renamedKey } from "./renamed-key";
import { syntax } from "./syntax";
import { tagsWithoutWheels } from "./tags-without-wheels";
import { twinLimitsDiffer } from "./twin-limits-differ";
import { twinListsDiffer } from "./twin-lists-differ";
import { unknownIndex } from "./unknown-index";
import { unknownKey } from "./unknown-key";
import { unnormalisedGlob } from "./unnormalised-glob";
import { unsatisfiableVersions } from "./unsatisfiable-versions";
import { unusedFallbackMode } from "./unused-fallback-mode";
import { unusedProtection } from "./unused-protection";
import { unusedRoleKey } from "./unused-role-key";
import { unusedUploadRule } from "./unused-upload-rule";
import { writeTargetNotALayer } from "./write-target-not-a-layer";
import { wrongType } from "./wrong-type";
import { zeroLimit } from "./zero-limit";

export const RULES: readonly Rule[] = [
  syntax,
  unknownKey,
  renamedKey,
  wrongType,
  missingKey,
  invalidValue,
  invalidRole,
  duplicateIndex,
  invalidRoute,
  unknownIndex,
  layerCycle,
  invalidWriteTarget,
  invalidSecret,
  duplicateName,
  invalidUpstream,
  refusedAtStart,
  invalidAuth,
  invalidAvailability,
  invalidServer,
  globInList,
  misplacedWildcard,
  notAName,
  impossibleTag,
  unnormalisedGlob,
  allowedAndBlocked,
  duplicateEntry,
  twinListsDiffer,
  twinLimitsDiffer,
  allTypesBlocked,
  unsatisfiableVersions,
  zeroLimit,
  emptyAllowList,
  missingAnyPlatform,
  tagsWithoutWheels,
  deniedByLayer,
  unusedFallbackMode,
  unusedProtection,
  unusedUploadRule,
  unusedRoleKey,
  emptyLayers,
  writeTargetNotALayer,
  mixedEcosystems,
  dependencyConfusion,
  openLayer,
  delayedOwnUploads,
  protectedOwnUploads,
];
