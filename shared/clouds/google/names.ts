/** Google spells the name of one resource in many ways. This file reads them all into one form. */
import { unescape as decodeUrl } from 'node:querystring';
import { wordList } from '../words.ts';
import { GOOGLE } from './settings.ts';

/** A resource, or a collection of them. */
export interface Name {
  /** Its service, such as `pubsub`. */
  readonly api: string;
  /** What follows the project, such as `locations/europe-west1/functions/resize`. It is empty for the project itself. */
  readonly path: string;
  /** The id of its project, if that is known. */
  readonly project?: string;
  /** The number of its project, if the name had that in place of the id. */
  readonly projectNumber?: string;
}

export const isProjectId = (text: string): boolean => text.length <= 100 && GOOGLE.account.pattern.test(text);

export const isServiceAccount = (text: string): boolean => /^[\w.-]+@[\w.-]+\.gserviceaccount\.com$/i.test(text);

/** What stands before a relative name in a full name, a self link or an id of Terraform's. */
const ORIGIN = /^(?:https?:\/\/[^/]+\/(?:[a-z]+\/)?(?:v\d\w*|beta|alpha)\/|(?:https?:)?\/\/[^/]+\/|\/|v\d\w*\/)/;

/** App Engine calls a project an app, and Cloud Run's first API calls it a namespace. */
const PROJECTS = ['projects', 'apps', 'namespaces'];
const CONTAINERS = ['projects', 'folders', 'organizations', 'billingAccounts'];
/** The words that start a whole name in only one service. */
const OWN_ROOTS = new Map(
  Object.entries({
    accessPolicies: 'accesscontextmanager',
    apps: 'appengine',
    b: 'storage',
    groups: 'cloudidentity',
    namespaces: 'run',
    tagBindings: 'cloudresourcemanager',
    tagKeys: 'cloudresourcemanager',
    tagValues: 'cloudresourcemanager',
    users: 'oslogin',
  }),
);

/** Collections whose members may be called anything, slashes included. */
const FREELY_NAMED = ['logging:metrics', 'sourcerepo:repos', 'storage:managedFolders', 'storage:objects'];

const stepsOf = (text: string): string[] => decodeUrl(text.replace(ORIGIN, '')).split('/').filter(Boolean);

/**
 * Whether a text is a whole name or a link, as opposed to a resource's own short name. A log metric may be called
 * `users/signups`, so give the service and the collection where they are known.
 */
export function isWholeName(text: string, api?: string, collection = ''): boolean {
  const [root = '', second, third] = stepsOf(text);
  if (FREELY_NAMED.includes(`${api}:${collection}`)) return root === 'projects' && third === collection;
  const isRoot = CONTAINERS.includes(root) || (api === undefined ? OWN_ROOTS.has(root) : OWN_ROOTS.get(root) === api);
  // An organization's firewall policy has nothing before its location.
  return (isRoot && second !== undefined) || text.startsWith('locations/global/');
}

export const lastStepOf = (text: string): string => text.split('/').findLast(Boolean) ?? '';

/** A resource's own name within its collection, from that or from its whole name. */
export function shortNameOf(text: string, api: string, collection = ''): string {
  if (!isWholeName(text, api, collection)) return text;
  return FREELY_NAMED.includes(`${api}:${collection}`) ? stepsOf(text).slice(3).join('/') : lastStepOf(text);
}

/** One service says `zones` in its logs and `locations` in its ids, and another leaves `global` out of some names. */
function withLocation(steps: readonly string[]): string[] {
  const [first = '', second, ...rest] = steps;
  if (first === 'global') return steps.slice(1);
  if (second === undefined || !['locations', 'regions', 'zones'].includes(first)) return [...steps];
  return second === 'global' ? rest : ['locations', second.toLowerCase(), ...rest];
}

/** How many steps of a path only say where the resource is. */
function lengthOfPlace(steps: readonly string[]): number {
  const container = CONTAINERS.includes(steps[0] ?? '') ? 2 : 0;
  return steps[container] === 'locations' ? container + 2 : container;
}

function pathOf(api: string, given: readonly string[]): string {
  const container = CONTAINERS.includes(given[0] ?? '') ? 2 : 0;
  const steps = [...given.slice(0, container), ...withLocation(given.slice(container))];
  // Compute Engine has no nested resources. What Terraform's ids put below one is a part of it.
  if (api === 'compute') return steps.slice(0, lengthOfPlace(steps) + 2).join('/');
  const path = steps.join('/');
  if (api === 'storage') return path.replace(/^b\/([^/]+)\/o\//, 'b/$1/objects/').replace(/^b\//, 'buckets/');
  // `schemas/order@c7cfa2a8` is a revision, which is a part of its resource.
  if (api === 'pubsub' || api === 'healthcare') return path.replace(/@[^/@]*$/, '');
  if (api === 'dns') return path.replace(/(?<=\/rrsets\/)[^/]+/, (name) => name.toLowerCase().replace(/\.?$/, '.'));
  return path;
}

/** The project of a service account that someone created, or of App Engine's. Google's own agents show none. */
export function projectOfServiceAccount(email: string): string | undefined {
  const [, user, domain] = /^([^@]+)@([^@]+)\.gserviceaccount\.com$/.exec(email.toLowerCase()) ?? [];
  if (user === undefined || domain === undefined || isServiceAgent(email)) return undefined;
  const [, name, organization] = /^([^.]+)(?:\.(.+))?\.iam$/.exec(domain) ?? [];
  const project = domain === 'appspot' ? user : organization ? `${organization}:${name}` : name;
  return project !== undefined && isProjectId(project) ? project : undefined;
}

/** Most agents are named after the number of what they serve. A customer's account cannot start with a digit. */
const AGENT_NAME = /^(service-(org-|folder-|project-|[fop])?\d{6,}@|\d+@.*\.iam\.)/i;
const AGENT_DOMAINS =
  wordList(`cloudbuild cloudservices system gcp-sa-*.iam bigquery-encryption.iam cloud-ingest-prod.iam
  firebase-sa-management.iam storage-transfer-service.iam`);

/** Whether an address is that of an account which Google's services act as, and which no customer can delete. */
export function isServiceAgent(email: string): boolean {
  const [, domain] = /^[^@]+@([^@]{1,200})\.gserviceaccount\.com$/i.exec(email) ?? [];
  return domain !== undefined && (AGENT_NAME.test(email) || AGENT_DOMAINS.has(domain));
}

/** Reads a relative name, a full name or a self link. `_` and `-` in place of the project leave it unknown. */
export function parseName(api: string, text: string): Name {
  const steps = stepsOf(text);
  const [root = '', given = ''] = steps;
  if (!PROJECTS.includes(root)) return { api, path: pathOf(api, steps) };
  const path = pathOf(api, steps.slice(2));
  const email = api === 'iam' ? /^serviceAccounts\/([^/]+)/.exec(path)?.[1] : undefined;
  const project = isProjectId(given) ? given : email && projectOfServiceAccount(email);
  return { api, path, project, projectNumber: /^\d{1,20}$/.test(given) ? given : undefined };
}

export const below = (name: Name, ...steps: string[]): Name => ({
  ...name,
  path: pathOf(name.api, [name.path, ...steps].join('/').split('/').filter(Boolean)),
});

/** The steps of a path from the first collection on: `['clusters', 'web', 'nodePools', 'spot']`. */
export function ownStepsOf({ path }: Name): string[] {
  const steps = path.split('/').filter(Boolean);
  return steps.slice(lengthOfPlace(steps));
}

/** The name less its last steps. */
export const above = (name: Name, steps: number): Name => ({
  ...name,
  path: name.path.split('/').slice(0, -steps).join('/'),
});

/** The resources that a name lies in, outermost first. */
export function ancestorsOf(name: Name): Name[] {
  const { length } = ownStepsOf(name);
  const lengths = [2, 4, 6].filter((kept) => (kept === 2 ? kept < length : kept + 2 <= length));
  // Apigee's organization is a resource of its own. Any other outlives what is in it.
  const outer = name.api === 'apigee' && length > 0 ? [0] : [];
  return [...outer, ...lengths].map((kept) => above(name, length - kept));
}

/**
 * Compute Engine accepts a resource's number in place of its name, and logs the call as it was made. A firewall rule's
 * object does not show its number, so nothing links it to an entry about `firewalls/4821`. Both therefore also get this
 * name, which stands for any member of the collection. Such a call wakes all the project's firewall rules, and misses none.
 */
export function anyNumber(name: Name): Name[] {
  return name.api === 'compute' && ownStepsOf(name).length === 2 ? [below(above(name, 1), '*')] : [];
}

/**
 * The version of a secret may know its project only by number, which Secret Manager's entries have too. So both get a
 * name with the number in its path, or with `-` if an entry has none.
 */
export const byProjectNumber = ({ api, path }: Name, projectNumber = '-'): Name[] =>
  api === 'secretmanager' ? [{ api, path: `projects/${projectNumber}/${path}` }] : [];
