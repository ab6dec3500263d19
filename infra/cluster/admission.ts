import { HOUR, MINUTE } from '../../shared/clock.ts';
import {
  formatOwnPoll,
  OWN_POLL_PATTERN,
  POLL_ANNOTATION,
  POLL_BOUNDS,
} from '../../shared/controllers/poll-interval.ts';
import { CHECK_IN_ANNOTATION, RENEWAL_PREFIX } from '../../shared/lease/contents.ts';
import { LEASE } from '../../shared/model/lease.ts';
import { groupOf } from '../../shared/model/target.ts';
import { GUARD, type Manifest, manifest, NAME, type Subject } from './subject.ts';

const ADMISSION = 'admissionregistration.k8s.io/v1';

/** JSON strings and lists are valid CEL, so quoting a name this way keeps it from being read as an expression. */
const literal = (value: string | readonly string[]): string => JSON.stringify(value);

/** CEL for the keys that were added to, changed in or removed from a map. */
const changedKeys = (before: string, after: string): string =>
  `${after}.filter(key, !(key in ${before}) || ${before}[key] != ${after}[key]) + ` +
  `${before}.filter(key, !(key in ${after}))`;

const isSubject = (subject: Subject): string =>
  subject.kind === 'Group'
    ? `${literal(subject.name)} in request.userInfo.?groups.orValue([])`
    : `request.userInfo.?username.orValue("") == ${literal(`system:serviceaccount:${subject.namespace}:${subject.name}`)}`;

const pollOf = (object: string): string => `${object}.metadata.?annotations[?${literal(POLL_ANNOTATION)}]`;

/**
 * With or without `--manage-polls`, kubenudge may remove its own intervals and may not touch a user's. So if the
 * manifests are applied again without the flag, the existing long polls can still be taken back.
 */
function pollValidations(whyNoGrants: string | undefined) {
  const [before, after] = [pollOf('oldObject'), pollOf('object')];
  const keptOrAbsent = (poll: string): string => `${before} == ${after} || !${poll}.hasValue()`;
  const isOurs = (poll: string): string => `${poll}.value().matches(${literal(OWN_POLL_PATTERN)})`;
  const bound = (interval: number): string => `duration(${literal(formatOwnPoll(interval))})`;
  const { shortest, longest } = POLL_BOUNDS;
  const length = `duration(string(${after}.value()))`;
  const inBounds = `${isOurs(after)} && ${length} >= ${bound(shortest)} && ${length} <= ${bound(longest)}`;
  return [
    {
      expression: `${keptOrAbsent(before)} || ${isOurs(before)}`,
      message: `kubenudge may not change a ${POLL_ANNOTATION} that someone else set`,
    },
    whyNoGrants === undefined
      ? {
          expression: `${keptOrAbsent(after)} || (${inBounds})`,
          message: `kubenudge may set ${POLL_ANNOTATION} only to a value of its own, from ${shortest / MINUTE}m to ${longest / HOUR}h`,
        }
      : {
          expression: keptOrAbsent(after),
          message: `kubenudge may not set ${POLL_ANNOTATION}, since ${whyNoGrants}`,
        },
  ];
}

const IS_LEASE = [
  `request.resource.group == ${literal(groupOf(LEASE))}`,
  `request.resource.resource == ${literal(LEASE.plural)}`,
  `request.name == ${literal(LEASE.name)}`,
  `request.namespace == ${literal(LEASE.namespace)}`,
].join(' && ');

const IS_RENEWAL = `key.startsWith(${literal(RENEWAL_PREFIX)})`;

const isOneOf = (keys: readonly string[]): string => `key in ${literal(keys)}`;

const onLease = (there: string, elsewhere: string): string => `${IS_LEASE} ? ${there} : ${elsewhere}`;

/** What a subject may change. `fields` and `annotations` are CEL conditions that are true for an allowed `key`. */
interface Allowance {
  readonly fields: string;
  readonly annotations: string;
  readonly whyNoGrants?: string;
}

/**
 * RBAC's `patch` would let kubenudge rewrite a spec, and so borrow a provider's powers in the cloud. This policy and
 * its binding let `subject` change the given annotations, renew the Lease, and with `managePolls` set long polls, and
 * nothing else. They need Kubernetes 1.30.
 */
export const admissionPolicy = (subject: Subject, annotations: readonly string[], managePolls = false): Manifest[] =>
  policyFor(NAME, subject, {
    fields: onLease(isOneOf(['metadata', 'spec']), isOneOf(['metadata'])),
    annotations: onLease(IS_RENEWAL, isOneOf([...annotations, POLL_ANNOTATION])),
    whyNoGrants: managePolls ? undefined : 'its manifests were printed without --manage-polls',
  });

/** The guard may remove our long polls, check in, and remove the renewal of a stack that has stopped. It cannot renew. */
export function guardPolicy(guard: Subject): Manifest[] {
  const isRemoved = '!(key in object.metadata.?annotations.orValue({}))';
  return policyFor(GUARD, guard, {
    fields: isOneOf(['metadata']),
    annotations: onLease(
      `${isOneOf([CHECK_IN_ANNOTATION])} || (${IS_RENEWAL} && ${isRemoved})`,
      isOneOf([POLL_ANNOTATION]),
    ),
    whyNoGrants: 'the guard only takes long polls back',
  });
}

function policyFor(name: string, subject: Subject, { fields, annotations, whyNoGrants }: Allowance): Manifest[] {
  const levels = [
    { variable: 'fields', path: '', allowed: fields, prefix: '' },
    // The API server itself rewrites managedFields with every patch.
    {
      variable: 'metadata',
      path: '.metadata',
      allowed: isOneOf(['annotations', 'managedFields']),
      prefix: 'metadata.',
    },
    {
      variable: 'annotations',
      path: '.metadata.?annotations.orValue({})',
      allowed: annotations,
      prefix: 'the annotation ',
    },
  ];
  const validations = [
    ...levels.map(({ variable, prefix }) => ({
      expression: `size(variables.${variable}) == 0`,
      messageExpression: `${literal(`kubenudge may not change ${prefix}`)} + string(variables.${variable}[0])`,
    })),
    ...pollValidations(whyNoGrants),
  ];
  const spec = {
    failurePolicy: 'Fail',
    // Every group and subresource, so that rights which someone grants later are guarded too.
    matchConstraints: {
      resourceRules: [{ operations: ['UPDATE'], apiGroups: ['*'], apiVersions: ['*'], resources: ['*/*'] }],
    },
    matchConditions: [{ name: 'by-kubenudge', expression: isSubject(subject) }],
    variables: levels.map(({ variable, path, allowed }) => ({
      name: variable,
      expression: `(${changedKeys(`oldObject${path}`, `object${path}`)}).filter(key, !(${allowed}))`,
    })),
    // The default reason gives a 422, which would look like the refusal of a patch to a recreated object.
    validations: validations.map((validation) => ({ ...validation, reason: 'Forbidden' })),
  };
  const binding = { policyName: name, validationActions: ['Deny'] };
  return [
    manifest(ADMISSION, 'ValidatingAdmissionPolicy', { name }, { spec }),
    manifest(ADMISSION, 'ValidatingAdmissionPolicyBinding', { name }, { spec: binding }),
  ];
}
