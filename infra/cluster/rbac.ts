import { CONFIG_PLURALS, configGroupOf } from '../../shared/clouds/provider-configs.ts';
import { InputError } from '../../shared/errors.ts';
import { EVENTS_RULE } from '../../shared/kubernetes/events.ts';
import { LEASE } from '../../shared/model/lease.ts';
import { groupOf } from '../../shared/model/target.ts';
import { PACKAGE_GROUP, PACKAGE_KINDS } from '../../shared/providers/crossplane.ts';
import { GUARD, type Manifest, manifest, NAME, type Subject } from './subject.ts';

const RBAC = 'rbac.authorization.k8s.io';

/** The role that says which API groups a stack may read and patch. */
export const CLUSTER_ROLE = { apiVersion: `${RBAC}/v1`, kind: 'ClusterRole', plural: 'clusterroles', name: NAME };

/** What is wrong with granting rights on a whole API group, if anything. */
function objectionTo(group: string): string | undefined {
  if (['', 'core', 'v1'].includes(group)) return 'is the core group, which holds Secrets';
  if (group.includes('*')) return 'is a wildcard, and RBAC has only the one that includes Secrets; name each group';
  if (group === 'admissionregistration.k8s.io')
    return 'holds the policy that restrains kubenudge, which cannot guard itself';
  if (!/^[a-z0-9][a-z0-9-]*(\.[a-z0-9][a-z0-9-]*)+$/.test(group)) {
    return 'is not the API group of a custom resource, such as sqs.aws.upbound.io';
  }
  return undefined;
}

function grantable(groups: readonly string[]): string[] {
  const apiGroups = [...new Set(groups.map((group) => group.trim().toLowerCase()))].sort();
  if (apiGroups.length === 0) throw new InputError('name at least one API group, such as sqs.aws.upbound.io');
  const problems = apiGroups.flatMap((group) => {
    const objection = objectionTo(group);
    return objection ? `${JSON.stringify(group)} ${objection}` : [];
  });
  if (problems.length > 0) throw new InputError(['these API groups cannot be granted:', ...problems].join('\n  '));
  return apiGroups;
}

/** Rights to read and patch every kind of the named API groups, and to list what shows their accounts and poll intervals. */
export function clusterRole(groups: readonly string[], events = false): Manifest {
  const apiGroups = grantable(groups);
  const rules = [{ apiGroups, resources: ['*'], verbs: ['get', 'list', 'watch', 'patch'] }];
  const configGroups = [...new Set(apiGroups.flatMap((group) => configGroupOf(group) ?? []))].sort();
  if (configGroups.length > 0) rules.push({ apiGroups: configGroups, resources: CONFIG_PLURALS, verbs: ['list'] });
  if (apiGroups.some((group) => /\.(upbound|crossplane)\.io$/.test(group))) {
    const resources = PACKAGE_KINDS.map((kind) => `${kind.toLowerCase()}s`);
    rules.push({ apiGroups: [PACKAGE_GROUP], resources, verbs: ['list'] });
  }
  if (events) rules.push(EVENTS_RULE);
  return manifest(CLUSTER_ROLE.apiVersion, CLUSTER_ROLE.kind, { name: NAME }, { rules });
}

/** Binds a role to these subjects, under the role's own name. */
function bindingOf({ kind, metadata }: Pick<Manifest, 'kind' | 'metadata'>, bound: readonly Subject[]): Manifest {
  const roleRef = { apiGroup: RBAC, kind, name: metadata.name };
  const subjects = bound.map((subject) => (subject.kind === 'Group' ? { apiGroup: RBAC, ...subject } : subject));
  return manifest(`${RBAC}/v1`, `${kind}Binding`, metadata, { roleRef, subjects });
}

export const clusterRoleBinding = (subject: Subject): Manifest =>
  bindingOf({ kind: 'ClusterRole', metadata: { name: NAME } }, [subject]);

/** The guard may list and patch the kinds of the named API groups. It and the stack may read and patch the one Lease. */
export function guardRights(guard: Subject, stack: Subject, groups: readonly string[]): Manifest[] {
  const onKinds = { apiGroups: grantable(groups), resources: ['*'], verbs: ['list', 'patch'] };
  const onLease = {
    apiGroups: [groupOf(LEASE)],
    resources: [LEASE.plural],
    resourceNames: [LEASE.name],
    verbs: ['get', 'patch'],
  };
  const kinds = manifest(`${RBAC}/v1`, 'ClusterRole', { name: GUARD }, { rules: [onKinds] });
  const lease = manifest(
    `${RBAC}/v1`,
    'Role',
    { name: `${NAME}-lease`, namespace: LEASE.namespace },
    { rules: [onLease] },
  );
  return [kinds, bindingOf(kinds, [guard]), lease, bindingOf(lease, [stack, guard])];
}
