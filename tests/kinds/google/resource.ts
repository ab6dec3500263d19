/** Imagines one resource of a kind: its path in the API, and the objects that stand for it. */
import { last } from 'es-toolkit';
import type { Kind } from '../sources.ts';
import type { Method } from './apis.ts';
import { BY_HAND } from './by-hand.ts';

/** What tells one imagined resource from another. */
export interface Seed {
  readonly project: string;
  readonly number: string;
  readonly word: string;
}

export const MEMBER = 'serviceAccount:web@other-team.iam.gserviceaccount.com';
export const ROLE = 'roles/viewer';

const PLACEHOLDER = /\{(\w*)\}/g;

function nameIn(collection: string, { project, word }: Seed): string {
  if (['projects', 'apps', 'namespaces'].includes(collection)) return project;
  if (['locations', 'regions'].includes(collection)) return 'europe-west1';
  if (collection === 'zones') return 'europe-west1-b';
  if (collection === 'serviceAccounts') return `${word}@${project}.iam.gserviceaccount.com`;
  if (collection === 'rrsets') return `${word}.example.com.`;
  return `${collection.toLowerCase()}-${word}`;
}

/** A path with a name in each placeholder. A name depends only on its collection, so all spellings agree. */
export const fillPath = (path: string, seed: Seed): string =>
  path
    .split('/')
    .map((step, at, steps) => step.replace(PLACEHOLDER, () => nameIn(steps[at - 1].replace(/\{.*/, 'type'), seed)))
    .join('/');

/** The path of the API that a template stands for. One that starts with a placeholder leaves its parent's path open. */
export function pathOf(template: string, methods: readonly Method[]): string | undefined {
  const pattern = template
    .replace(/:\w+$/, '')
    .replace(/^\{\w+\}/, '.+')
    .replace(PLACEHOLDER, '\\{\\}')
    .replace('locations/global', 'locations/(global|\\{\\})');
  const paths = methods.filter(({ path }) => new RegExp(`^${pattern}$`).test(path)).map(({ path }) => path);
  // Dialogflow's first edition has the same collections, below `agent`.
  const rank = (path: string): number => path.length + (/^projects\/(?!.*\/agent\/)/.test(path) ? 0 : 1000);
  return paths.sort((a, b) => rank(a) - rank(b)).at(0);
}

/** The path that a resource is written at: its id's, one below that of its creation, or else that of a call on it. */
function ownPathOf({ id = '', urls }, methods: readonly Method[]): string | undefined {
  const templates = [
    id,
    ...urls.slice(0, 1).map((url) => `${url}/{name}`),
    ...urls,
    ...urls.map((url) => url.replace(/\/\w+$/, '')),
  ];
  const isOpen = (template: string): boolean => !/[a-z]\/|\/[a-z]/i.test(template.replace(PLACEHOLDER, '{}'));
  return templates
    .filter((one) => !isOpen(one))
    .map((one) => pathOf(one.replace(/^v1\//, ''), methods))
    .find((path) => path && !path.endsWith('/locations/{}'));
}

/** The fields that the templates name, each with the value that its place in a path gives it. */
function fieldsOf(templates: readonly string[], path: string, seed: Seed): Record<string, string> {
  const fields = { project: seed.project };
  const whole = fillPath(path, seed);
  for (const template of templates) {
    const steps = template.replace(/:\w+$/, '').split('/');
    for (const [at, step] of steps.entries()) {
      const [, field] = /^\{(\w+)\}$/.exec(step) ?? [];
      if (field === undefined) continue;
      if (at > 0 && /^\w+$/.test(steps[at - 1])) fields[field] ??= nameIn(steps[at - 1], seed);
      const end = at === 0 && /^\w+$/.test(steps[1] ?? '') ? `${whole}/`.lastIndexOf(`/${steps[1]}/`) : -1;
      if (end > 0) fields[field] ??= whole.slice(0, end);
    }
  }
  return fields;
}

export function imagine(kind: Kind, source, importId: string | undefined, methods: readonly Method[], seed: Seed) {
  const name = `${kind.kind}.${kind.group.split('.')[0]}`;
  const byHand = BY_HAND[name] ?? {};
  const template = byHand.path?.replace(PLACEHOLDER, '{}') ?? ownPathOf(source, methods);
  if (template === undefined) return undefined;
  const isGlobal = [source.id, ...source.urls].some((one) => one?.includes('locations/global'));
  const path = isGlobal ? template.replace('locations/{}', 'locations/global') : template;
  const whole = fillPath(path, seed);
  const id = byHand.id ?? source.id ?? '{self}';
  const values = {
    ...fieldsOf([byHand.path ?? '', id, ...source.urls, importId ?? ''], path, seed),
    self: whole,
    number: seed.number,
  };
  const fill = (text: string): string =>
    text === '{name}' && !values.name
      ? whole
      : text.replace(PLACEHOLDER, (_, field) => values[field] ?? `${field}-${seed.word}`);
  for (const [field, text] of Object.entries(byHand.fields ?? {})) values[field] = fill(text);
  const part = /IAM(Member|Binding|AuditConfig)$/.exec(kind.kind)?.[1];
  if (part) Object.assign(values, { role: ROLE, member: MEMBER, service: values.service ?? 'allServices' });
  const suffix =
    { Member: `/${ROLE}/${MEMBER}`, Binding: `/${ROLE}`, AuditConfig: '/audit_config/allServices' }[part] ?? '';

  // An object shows only the fields that its CRD has.
  const shown = Object.entries(values).filter(([field]) => kind.observed[field] === 'text');
  const created = fill(id) + suffix;
  values.externalName = last(created.split('/')).split('@')[0];
  const objectWith = (id: string) => ({
    apiVersion: `${kind.group}/v1beta1`,
    kind: kind.kind,
    metadata: { name: 'object', annotations: { 'crossplane.io/external-name': values.externalName } },
    spec: { forProvider: {} },
    status: { atProvider: { ...Object.fromEntries(shown), id } },
  });
  return { path, whole, objects: [created, ...(importId ? [fill(importId)] : [])].map(objectWith) };
}
