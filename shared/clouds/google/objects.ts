import { valueAt } from '../../json.ts';
import type { ScopedKey } from '../../model/key.ts';
import { fitsKind, groupOf } from '../../model/target.ts';
import type { Resource } from '../cloud.ts';
import { memoize } from '../memo.ts';
import { fillings, render } from '../template.ts';
import { type View, valuesOf } from '../view.ts';
import { deletionKey, keyOf, nameOfReference, policyKeys, projectName, serviceSwitch } from './keys.ts';
import { KIND_FACTS, type KindFacts } from './kinds.ts';
import {
  above,
  ancestorsOf,
  anyNumber,
  below,
  byProjectNumber,
  isProjectId,
  isWholeName,
  lastStepOf,
  type Name,
  parseName,
  shortNameOf,
} from './names.ts';
import { apiOfGroup } from './services.ts';

const factsOf = memoize((apiVersion) =>
  memoize((kind) => KIND_FACTS.filter((facts) => fitsKind(facts.kind, { apiVersion, kind }))),
);

const PARTS = ['status.atProvider', 'spec.forProvider', 'spec.initProvider'];

/** The texts of a field as it was observed, or else as it is asked for. */
function textsOf(view: View, field: string): string[] {
  for (const part of PARTS) {
    const texts = valuesOf(view, `${part}.${field}`);
    if (texts.length > 0) return texts;
  }
  return [];
}

/** What the templates of one object are filled from. */
interface Context {
  readonly view: View;
  readonly api: string;
  /** The project of a name that does not say which it is in. */
  readonly project: string | undefined;
  readonly self?: Name;
}

function valuesFor({ view }: Context, placeholder: string): string[] {
  if (placeholder === 'last') return textsOf(view, 'id').map(lastStepOf);
  return placeholder === 'externalName' ? valuesOf(view, placeholder) : textsOf(view, placeholder);
}

/** The collection that stands before each placeholder of a template. */
const collectionsOf = (template: string): string[] =>
  Array.from(template.matchAll(/(?:(\w+)\/)?\{/g), ([, collection = '']) => collection);

/** The names that a template of `kinds.ts` gives. */
function fill(given: string, context: Context): Name[] {
  const [, api = context.api, template = ''] = /^(?:(\w+):)?(.*)$/.exec(given) ?? [];
  const { self } = context;
  const [, relative, rest = ''] = /^\{(self|collection|parent)\}(.*)$/.exec(template) ?? [];
  if (self && relative) {
    const base = relative === 'self' ? self : above(self, relative === 'parent' ? 2 : 1);
    return [{ ...base, api, path: base.path + rest }];
  }
  const collections = collectionsOf(template);
  return fillings(template, (placeholder) => valuesFor(context, placeholder)).flatMap((values) => {
    const [first = ''] = values;
    const shortNames = values.map((value, index) => shortNameOf(value, api, collections[index]));
    if (template.startsWith('{')) {
      const text = render(template, [first, ...shortNames.slice(1)]);
      return isWholeName(first, api) ? parseName(api, text) : (nameOfReference(text) ?? []);
    }
    const name = parseName(api, render(template, shortNames));
    if (isWholeName(template)) return name;
    // A field that holds a whole name knows its project best, as that of a shared network does.
    const whole = values
      .filter((value, index) => isWholeName(value, api, collections[index]))
      .map((value) => parseName(api, value))
      .find((one) => one.project ?? one.projectNumber);
    return { ...name, project: whole ? whole.project : context.project, projectNumber: whole?.projectNumber };
  });
}

/** An IAM object's id is that of its resource, followed by the role or the audited service. */
function idOfResource(view: View, id: string): string {
  const [role] = textsOf(view, 'role');
  const ends = [role && id.indexOf(`/${role}`), id.search(/\/audit_config\/| /)];
  const end = ends.find((index) => typeof index === 'number' && index > 0);
  return policyPartOf(view) && typeof end === 'number' ? id.slice(0, end) : id;
}

const policyPartOf = ({ object }: View): string | undefined =>
  /IAM(Member|Binding|Policy|AuditConfig)$/.exec(object.kind)?.[1];

/** The project that an object states, by id or by number: its own field, or that in the name of its parent. */
function statedProject(view: View): string | undefined {
  const projects = PARTS.flatMap((part) => valuesOf(view, `${part}.project`)).map(lastStepOf);
  const parents = ['parent', 'secret']
    .flatMap((field) => textsOf(view, field))
    .map((text) => parseName('', text).project);
  return [...projects, ...parents].find((id) => id !== undefined && isProjectId(id)) ?? projects[0];
}

function ownName(id: string, facts: readonly KindFacts[], context: Context): Name | undefined {
  const { view, api } = context;
  const templates = facts.flatMap(({ name = [] }) => name);
  const collection = templates.flatMap(collectionsOf).at(-1);
  const texts = [idOfResource(view, id), ...textsOf(view, 'name'), ...textsOf(view, 'selfLink')];
  const whole = texts.find((text) => isWholeName(text, api, collection));
  const byId = whole === undefined ? undefined : parseName(api, whole);
  const inProject = { ...context, project: byId?.project ?? context.project };
  const [name = byId] = templates.flatMap((template) => fill(template, inProject));
  if (name === undefined || name.project !== undefined) return name;
  // A ProviderConfig says nothing about a name that has a project's number, or that is in no project.
  const stated = statedProject(view);
  return name.projectNumber && stated && isProjectId(stated) ? { ...name, project: stated } : name;
}

/** A resource's names by number. A field may hold that as a number, as a text or at the end of a link. */
const namesByNumber = ({ object }: View, self: Name, fields: readonly string[] = []): Name[] =>
  fields
    .map((field) => lastStepOf(String(valueAt(object.status, `atProvider.${field}`))))
    .filter((text) => /^[1-9]\d*$/.test(text))
    .map((number) => below(above(self, 1), number));

/** The keys of the part of a resource's policy that an IAM object holds. */
function keysOfPolicyPart(view: View, part: string, of: Name): ScopedKey[] {
  const [[role], [member], [service]] = [textsOf(view, 'role'), textsOf(view, 'member'), textsOf(view, 'service')];
  const own =
    (part === 'Member' && role && member && policyKeys.member(of, role, member)) ||
    (part === 'Binding' && role && policyKeys.role(of, role)) ||
    (part === 'AuditConfig' && service && policyKeys.auditConfig(of, service));
  return own ? [own, policyKeys.unknownPart(of)] : [policyKeys.any(of)];
}

/** The service accounts among its members. Deleting one changes the policy, which then shows it as `deleted:…`. */
const serviceAccountsOf = (view: View): Name[] =>
  ['member', 'members']
    .flatMap((field) => textsOf(view, field))
    .flatMap((member) => nameOfReference(member.replace(/^serviceAccount:/, '')) ?? []);

/** An object of provider-upjet-gcp. `configured` is the project of its ProviderConfig. */
export function resourceOf(view: View, configured: string | undefined): Resource | undefined {
  const { object } = view;
  const apiOfKind = apiOfGroup(groupOf(object));
  if (apiOfKind === undefined) return undefined;
  const facts = factsOf(object.apiVersion)(object.kind);
  const api = facts.find((fact) => fact.api)?.api ?? apiOfKind;
  // A bucket's name is global, so an object may refer to one in any project, whatever its ProviderConfig says.
  const given = statedProject(view) ?? (api === 'storage' ? undefined : configured);
  const project = given !== undefined && isProjectId(given) ? given : undefined;
  const [id] = textsOf(view, 'id');
  const self = id === undefined ? undefined : ownName(id, facts, { view, api, project });
  if (self === undefined) return { account: project, keys: () => [], sideEffects: () => [] };

  const context = { view, api, project: self.project, self };
  const namesOf = (templates: readonly string[] = []): Name[] => templates.flatMap((one) => fill(one, context));
  // An object never shows the number of another resource, so it has to wake for any number in that one's collection.
  const othersOf = (templates?: readonly string[]): Name[] =>
    namesOf(templates).flatMap((name) => [name, ...anyNumber(name)]);
  const numbers = facts.flatMap((fact) => namesByNumber(view, self, fact.numbers));
  const withoutId = self.project ? [] : [...byProjectNumber(self, self.projectNumber), ...byProjectNumber(self)];
  const own = withoutId.length > 0 ? withoutId : [self, ...(numbers.length > 0 ? numbers : anyNumber(self))];
  const aliases = facts.flatMap((fact) => namesOf(fact.aliases));
  const shown = facts.flatMap(({ shows }) => othersOf(shows));
  const part = policyPartOf(view);

  function keys(): ScopedKey[] {
    const ofPolicy = facts.some(({ showsPolicy }) => showsPolicy) ? own.map(policyKeys.any) : [];
    const ofOwn = [...own, ...aliases].flatMap((name) => (part ? keysOfPolicyPart(view, part, name) : keyOf(name)));
    return [...ofOwn, ...shown.map((name) => keyOf(name)), ...ofPolicy];
  }

  function sideEffects(ownKeys: readonly ScopedKey[]): ScopedKey[] {
    const linked = [...facts.flatMap(({ links }) => othersOf(links)), ...(part ? serviceAccountsOf(view) : [])];
    const projects = [...own, ...shown].flatMap((name) => (name.project ? projectName(name.project) : []));
    const switches = own.flatMap((name) => (name.project && name.path ? serviceSwitch(name.api, name.project) : []));
    // An account that shows no project is one of Google's agents, which is never deleted, or is a known gap.
    const ends = linked.filter((name) => name.api !== 'iam' || name.project !== undefined);
    const gone = [...own.flatMap(ancestorsOf), ...own.filter(({ path }) => path), ...ends, ...projects, ...switches];
    // If it holds a resource's own key, that key already matches the deletion.
    return gone.filter((name) => !ownKeys.some(({ key }) => key === keyOf(name).key)).map(deletionKey);
  }

  return { account: self.project, keys, sideEffects };
}
