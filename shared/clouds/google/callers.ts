/** Who made a call and how, by its audit log entry. */
import { textAt } from '../../json.ts';
import type { Caller, Via } from '../../model/caller.ts';
import { listAt } from './entry.ts';
import { isServiceAgent } from './names.ts';

/** The first that fits decides, since a tool also names the tools that it is built on. */
const USER_AGENTS: readonly (readonly [RegExp, Via])[] = [
  // These hold Terraform's provider, and send its name too.
  [/crossplane|upbound|\bpulumi\b|\bkcc\//i, 'sdk'],
  [/\b(terraform|opentofu)\b/i, 'terraform'],
  [/^google-cloud-sdk\b|\b(gcloud|gsutil)\//i, 'cli'],
  [/^Mozilla\b/, 'console'],
  [/\b(google-api-\w+-client|grpc-[\w+-]+|gcloud-\w+|gl-\w+)\//i, 'sdk'],
];

export function callerOfEntry(entry: unknown, isSystemEvent: boolean): Caller {
  const info = 'protoPayload.authenticationInfo';
  const principal = textAt(entry, `${info}.principalEmail`) ?? textAt(entry, `${info}.principalSubject`);
  const userAgent = textAt(entry, 'protoPayload.requestMetadata.callerSuppliedUserAgent') ?? '';
  // Whoever impersonated the service account comes first. Google's agents do that for every workload that they run.
  const [first] = listAt(entry, `${info}.serviceAccountDelegationInfo`);
  const impersonator = textAt(first, 'firstPartyPrincipal.principalEmail');
  const isService = isSystemEvent || isServiceAgent(principal ?? '');
  return {
    principal,
    sourceIdentity: impersonator?.endsWith('.gserviceaccount.com') ? undefined : impersonator,
    via: isService ? 'service' : USER_AGENTS.find(([pattern]) => pattern.test(userAgent))?.[1],
  };
}
