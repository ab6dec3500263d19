/** Lets the name of a composite or a claim stand for its children. */
import { uniqBy } from 'es-toolkit';
import pMap from 'p-map';
import type { Selector } from '../../../shared/admin/inputs.ts';
import { keysForName, serviceOfGroup } from '../../../shared/clouds/index.ts';
import { groupBy } from '../../../shared/collections.ts';
import { profileFor } from '../../../shared/controllers/profiles.ts';
import type { Composite } from '../../../shared/model/composite.ts';
import { distinctKeys } from '../../../shared/model/key.ts';
import { groupOf, isKindCalled, kindId, type Target, targetId } from '../../../shared/model/target.ts';
import { type Entry, readEntries } from '../../../shared/table/inventory.ts';
import { type Admin, AT_ONCE, clustersIn, withList } from '../context.ts';
import { type Located, locate, type Match, routesOfEntry } from './locate.ts';
import { descendantsOf, type Owner, ownerId, ownerIn, readPartOf } from './nesting.ts';
import { ambiguous, byName, isWithin, parseObjectName, searchInventory } from './objects.ts';
import { whyKeyless } from './reasons.ts';

/** One composite or claim that has the name which was typed. */
interface Family {
  readonly id: string;
  readonly children: readonly Entry[];
  /** Set if it is nested in another composite, whose name its children's labels then give in place of its own. */
  readonly nested?: { readonly owner: Owner; readonly root: string };
}

const isCloudResource = ({ target }: Match): boolean => serviceOfGroup(groupOf(target)) !== undefined;

/** Children's labels give their composite's name but not its kind. This rules out a namesake such as a Deployment. */
function mayCompose({ config }: Admin, match: Match): boolean {
  const group = groupOf(match.target);
  const isBuiltIn = !group.includes('.') || group.endsWith('.k8s.io');
  const { name } = profileFor(config, match.target);
  return !isBuiltIn && !isCloudResource(match) && (name === 'other' || name === 'crossplane');
}

/** A command that only `reads` shows all composites that share a bare name. One that `acts` has to be told which. */
export async function locateWithChildren(
  admin: Admin,
  selector: Selector,
  use: 'reads' | 'acts' = 'reads',
): Promise<Located & { warnings?: string[] }> {
  const located = await locate(admin, selector);
  const isObject = parseObjectName(admin, selector) !== undefined;
  const isLeaf = located.matches.some((match) => !mayCompose(admin, match));
  if (keysForName(selector.resource).length > 0 || (isObject && isLeaf)) return located;

  const families = await familiesOf(admin, selector, isLeaf ? undefined : located.matches[0]?.target);
  if (families.length > 1 && (isObject || use === 'acts')) {
    if (isLeaf) return located;
    throw ambiguous(
      selector.resource,
      families.map(({ id }) => id),
    );
  }
  const found = await pMap(
    families,
    ({ children, nested }) =>
      nested ? descendantsOf(admin, nested.owner, nested.root) : { entries: [...children], unknown: [] },
    AT_ONCE,
  );
  const warnings = describeUnknown(
    selector.resource,
    found.flatMap(({ unknown }) => unknown),
  );
  const children = withoutComposites(found.flatMap(({ entries }) => entries)).map((entry) => matchOf(admin, entry));
  if (children.length === 0) return { ...located, warnings };

  const byId = ({ target }: Match): string => targetId(target);
  // A composite reads nothing in the cloud, so it is left out unless it has a route of its own.
  const own = located.matches.filter((match) => match.routes.length > 0 || !mayCompose(admin, match));
  const matches = uniqBy([...own, ...children.sort((a, b) => (byId(a) < byId(b) ? -1 : 1))], byId);
  return { keys: distinctKeys(matches.flatMap(({ routes }) => routes)), matches, reasons: [], warnings };
}

function describeUnknown(resource: string, composites: readonly string[]): string[] {
  if (composites.length === 0) return [];
  const lead = `these composites cannot be read, so their children are left out even if they are under ${resource}`;
  return [withList(`${lead}; name the outermost composite, or each of them:`, composites)];
}

/** The inventory holds composites too, if the `kinds` setting lists them. */
function withoutComposites(entries: readonly Entry[]): Entry[] {
  const owners = new Set(
    entries.flatMap(({ target, partOf }) => (partOf ? `${target.cluster}/${partOf.kind}/${partOf.name}` : [])),
  );
  return entries.filter(
    ({ target, keys }) => keys.length > 0 || !owners.has(`${target.cluster}/${kindId(target)}/${target.name}`),
  );
}

function matchOf(admin: Admin, entry: Entry): Match {
  const routes = routesOfEntry(entry);
  return {
    target: byName(entry.target),
    routes,
    reason: routes.length > 0 ? undefined : whyKeyless(admin, entry.target, entry),
  };
}

/** An owner reference gives no plural, so the usual ones are tried. */
function isCalled(typed: string, { kind: id }: Composite): boolean {
  const [kind = '', ...group] = id.split('.');
  const plurals = [`${kind}s`, `${kind}es`, kind.replace(/y$/, 'ies')];
  return plurals.some((plural) => isKindCalled(typed, { apiVersion: `${group.join('.')}/`, kind, plural }));
}

/** `itself` is the object of that name, if one was found. */
async function familiesOf(admin: Admin, selector: Selector, itself: Target | undefined): Promise<Family[]> {
  const object = parseObjectName(admin, selector);
  const scope = object ?? selector;
  const name = object?.name ?? selector.resource.toLowerCase();
  const parts = await searchInventory(
    admin,
    clustersIn(admin, scope.cluster),
    ({ partOf }) => partOf?.name === name || partOf?.root === name || partOf?.claim?.name === name,
  );
  const inScope = parts.filter(({ target }) => isWithin(scope, target));
  const named = inScope.filter(({ partOf }) => partOf?.name === name);
  const direct = named.filter(({ partOf }) => !object || (partOf && isCalled(object.kind, partOf)));
  const labelled = inScope.filter(({ partOf }) => partOf?.root === name);
  if (direct.length > 0) return byOwner(direct, labelled);

  // Children that name an owner of another kind show that the label does not mean the kind which was typed.
  if (named.length === 0 && labelled.length > 0) return byPlace(name, labelled, ({ target }) => target.namespace);
  const claimed = parts.filter(
    ({ target, partOf }) => partOf?.claim?.name === name && isWithin(scope, { ...target, ...partOf.claim }),
  );
  if (claimed.length > 0) return byPlace(name, claimed, ({ partOf }) => partOf?.claim?.namespace);
  return itself ? asNested(admin, itself) : [];
}

/** Composites that are known by the objects which they own themselves. */
function byOwner(direct: readonly Entry[], labelled: readonly Entry[]): Family[] {
  return [...groupBy(direct, ({ target }) => `${target.cluster}/${target.owner}`).values()].flatMap((own) => {
    const [{ target, partOf }] = own;
    if (!partOf) return [];
    const owner = ownerIn(target, partOf);
    const children = [...own, ...labelled.filter((each) => each.target.cluster === target.cluster)];
    return { id: ownerId(owner), children, nested: partOf.root ? { owner, root: partOf.root } : undefined };
  });
}

/** Composites or claims that are known only by a label, which does not give their kind. */
const byPlace = (name: string, parts: readonly Entry[], namespaceOf: (part: Entry) => string | undefined): Family[] =>
  [
    ...groupBy(parts, (part) =>
      ownerId({ cluster: part.target.cluster, kind: '*', namespace: namespaceOf(part), name }),
    ),
  ].map(([id, children]) => ({ id, children }));

/** A nested composite that owns only other composites is named by no entry, so its own owner has to be looked up. */
async function asNested(admin: Admin, target: Target): Promise<Family[]> {
  const owner = { ...target, kind: kindId(target) };
  const [entry] = await readEntries(admin.table, [target]);
  const partOf = entry ? entry.partOf : await readPartOf(admin, owner);
  if (partOf === undefined || partOf === 'unknown') return [];
  return [{ id: ownerId(owner), children: [], nested: { owner, root: partOf.root ?? partOf.name } }];
}
