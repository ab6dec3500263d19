/** Who made a call and how, by CloudTrail's record of it. */
import { textAt, valueAt } from '../../json.ts';
import type { Caller, Via } from '../../model/caller.ts';

/** The first that fits decides, since a tool also names the tools that it is built on. */
const USER_AGENTS: readonly (readonly [RegExp, Via])[] = [
  // These hold Terraform's provider, and send its name too.
  [/(crossplane|upbound)-provider-|\bpulumi\b/i, 'sdk'],
  [/\b(terraform|opentofu)\b/i, 'terraform'],
  [/^\[?aws[- ]cli\b|AWSPowerShell|\beksctl\//i, 'cli'],
  [/^\[?(Mozilla\/|(AWS ?)?(\w+ ?)?Console)|^(console|signin)\.[\w.]*amazon/i, 'console'],
  [/^\[?(aws-sdk-|boto|aws-controllers-k8s\/)/i, 'sdk'],
];

const SERVICE = /^[\w.-]+\.amazonaws\.com(\.cn)?$/;
/** It stands for a service, or for the console's own servers. */
const INTERNAL = /^AWS Internal$|^\[?aws-internal\//;

function viaOf(record: unknown): Via | undefined {
  const userAgent = textAt(record, 'userAgent') ?? '';
  const invokedBy = textAt(record, 'userIdentity.invokedBy') ?? '';
  const byAgent = USER_AGENTS.find(([pattern]) => pattern.test(userAgent))?.[1];
  // A service that acts for someone, as CloudFormation does, uses that person's credentials, even the console's.
  if (SERVICE.test(invokedBy)) return invokedBy.startsWith('signin.') ? 'console' : 'service';
  // The CLI in CloudShell has the console's credentials too, so the user agent comes first.
  if (byAgent && byAgent !== 'sdk') return byAgent;
  if (SERVICE.test(userAgent)) return 'service';
  if (String(valueAt(record, 'sessionCredentialFromConsole')) === 'true') return 'console';
  const isService = textAt(record, 'userIdentity.type') === 'AWSService' || INTERNAL.test(invokedBy);
  if (isService || textAt(record, 'eventType') === 'AwsServiceEvent') return 'service';
  return INTERNAL.test(userAgent) ? undefined : (byAgent ?? (/\baws-sdk-/.test(userAgent) ? 'sdk' : undefined));
}

export const callerOfRecord = (record: unknown): Caller => ({
  principal:
    textAt(record, 'userIdentity.sessionContext.sessionIssuer.arn') ??
    textAt(record, 'userIdentity.arn') ??
    textAt(record, 'userIdentity.invokedBy'),
  // People who sign in through IAM Identity Center share a role, and only the session's name tells them apart.
  session: /^arn:[^:]*:sts::[^:]*:assumed-role\/.*\/([^/]+)$/.exec(textAt(record, 'userIdentity.arn') ?? '')?.[1],
  sourceIdentity: textAt(record, 'userIdentity.sessionContext.sourceIdentity'),
  via: viaOf(record),
});

/** IAM Identity Center makes a role of this name for each permission set. */
const SSO_ROLE = /^AWSReservedSSO_(.+)_[0-9a-f]+$/;

/** A program's sessions have a new name each time, so a session names the caller only if it is a person's. */
export function nameOfCaller({ principal = '', session, via }: Caller): string | undefined {
  const resource = /^arn:[^:]*:(?:iam|sts)::[^:]*:(.+)$/s.exec(principal)?.[1];
  if (resource === undefined) return undefined;
  const name = resource.split('/').at(resource.startsWith('assumed-role/') ? 1 : -1) || resource;
  const permissionSet = SSO_ROLE.exec(name)?.[1];
  const isPerson = permissionSet !== undefined || via === 'console' || session?.includes('@');
  return (isPerson ? session : undefined) ?? permissionSet ?? name;
}
