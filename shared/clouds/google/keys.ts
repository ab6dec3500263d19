import { bounded, type ScopedKey, scoped, sideEffectKey } from '../../model/key.ts';
import { isServiceAccount, isWholeName, type Name, ownStepsOf, parseName } from './names.ts';
import { apiOfHost, apisWithCollection } from './services.ts';

/** `google:pubsub:topics/orders`. The project is the key's account, since a name may have its id, its number or neither. */
export function keyOf({ api, path, project, projectNumber }: Name, suffix = ''): ScopedKey {
  return scoped(bounded(`google:${api}:${path || `projects/${project ?? projectNumber ?? '-'}`}${suffix}`), project);
}

/** A resource's deletion gives this key. Every object whose resource is deleted along with it holds the key too. */
export const deletionKey = (name: Name): ScopedKey => sideEffectKey(keyOf(name), 'delete');

/** The project itself, and the switch that turns a service on in it. */
export const projectName = (project: string): Name => ({ api: 'cloudresourcemanager', path: '', project });

export const serviceSwitch = (api: string, project: string): Name => ({
  api: 'serviceusage',
  path: `services/${api}.googleapis.com`,
  project,
});

/** A policy shows a role with a condition, and a member that has been deleted, with more than their names. */
const plainRole = (role: string): string => role.replace(/_withcond_\w+$/, '');
const plainMember = (member: string): string => member.toLowerCase().replace(/^deleted:|\?uid=\d+$/g, '');

/** The keys of the changes to a resource's IAM policy. None of them wakes the resource itself. */
export const policyKeys = {
  /** Every change gives this. It is held by objects that have the whole policy. */
  any: (of: Name): ScopedKey => keyOf(of, '#policy'),
  /** A change with no delta gives this. It is held by every object that has a part of the policy. */
  unknownPart: (of: Name): ScopedKey => keyOf(of, '#policy:*'),
  role: (of: Name, role: string): ScopedKey => keyOf(of, `#policy:${plainRole(role)}`),
  member: (of: Name, role: string, member: string): ScopedKey =>
    keyOf(of, `#policy:${plainRole(role)}/${plainMember(member)}`),
  auditConfig: (of: Name, service: string): ScopedKey => keyOf(of, `#policy:audit/${service}`),
};

const serviceAccountName = (email: string): Name =>
  parseName('iam', `projects/-/serviceAccounts/${email.toLowerCase()}`);

/** The resource of a text that says which service it is of. */
export function nameOfReference(text: string): Name | undefined {
  const [, bucket, object] = /^gs:\/\/([^/]+)\/?(.*)$/.exec(text) ?? [];
  if (bucket !== undefined) return parseName('storage', object ? `b/${bucket}/o/${object}` : `b/${bucket}`);
  if (isServiceAccount(text)) return serviceAccountName(text);
  const [, host = '', first = ''] = /^(?:https?:)?\/\/([^/]+)\/([^/]+)/.exec(text) ?? [];
  const api = apiOfHost(host === 'www.googleapis.com' ? `${first}.googleapis.com` : host);
  if (api === undefined) return undefined;
  // The full name of a bucket may have nothing before the bucket's own.
  const isBareBucket = api === 'storage' && !isWholeName(text);
  return parseName(api, isBareBucket ? `b/${first}` : text.replace(/[?#].*/s, ''));
}

/** The keys of a key, a full resource name, a self link, a `gs://` URL or a service account's address. */
export function keysOfReference(text: string): ScopedKey[] | undefined {
  if (/^google:[a-z\d]+:./.test(text)) return [{ key: bounded(text) }];
  const name = nameOfReference(text);
  return name && [keyOf(name)];
}

/** The collections of GKE and Dataproc, whose names may have `zones` or `regions` as Compute Engine's do. */
const ALSO_IN_REGIONS = ['autoscalingPolicies', 'clusters', 'jobs', 'workflowTemplates'];

/** As `keysOfReference`, and for a relative name, its key in each service that has such a collection. */
export function keysForName(text: string): ScopedKey[] {
  const keys = keysOfReference(text);
  // Other roots are left out, since `apps/web` is more likely a Kubernetes object's namespace and name.
  if (keys || !/^(projects|folders|organizations)\/[^/]/.test(text)) return keys ?? [];
  const [collection] = ownStepsOf(parseName('', text));
  if (collection === undefined) return [keyOf(parseName('cloudresourcemanager', text))];
  const isOfCompute = /^projects\/[^/]+\/(global|regions|zones)\//.test(text) && !ALSO_IN_REGIONS.includes(collection);
  return (isOfCompute ? ['compute'] : apisWithCollection(collection)).map((api) => keyOf(parseName(api, text)));
}
