import { createHash } from 'node:crypto';
import { isEqual } from 'es-toolkit';
import type { Resource } from '../clouds/cloud.ts';
import { FIELD_WORDS } from '../clouds/fields.ts';
import { askClouds, CLOUDS, HOME, keysForName, keysOfReference, serviceOfGroup } from '../clouds/index.ts';
import { memoize } from '../clouds/memo.ts';
import { providerConfigRefOf } from '../clouds/provider-configs.ts';
import { fillings, render } from '../clouds/template.ts';
import { isAck, type View, valuesOf, viewOf } from '../clouds/view.ts';
import type { Config } from '../config/schema.ts';
import { statusOf } from '../controllers/state.ts';
import { fitsGlob } from '../glob.ts';
import { LIMITS } from '../limits.ts';
import { distinctKeys, type ScopedKey } from '../model/key.ts';
import { fitsKind, groupOf, type KubeObject, type ServedKind, type TypeMeta } from '../model/target.ts';
import { type AccountClues, createAccountFilter, settingFor } from './accounts.ts';

export const WATCH_ANNOTATION = 'kubenudge.io/watch';
export const IGNORE_ANNOTATION = 'kubenudge.io/ignore';

/** Raise this with any change to the code that gives an existing object other keys. */
const LOGIC_VERSION = 7;

/** The keys of an object, its own resource's first. With none, `reason` says why. */
export interface Identity {
  readonly keys: ScopedKey[];
  readonly reason?: string;
  /** The keys that an excluded object would have. They get no routes, and only let `explain` find the object. */
  readonly excludedKeys?: ScopedKey[];
  /** Why it lacks the keys of some side effects that reach it. It still wakes for its own resource. */
  readonly incomplete?: 'unserved-dependency' | 'too-many-dependencies';
  /** It shows no account, and the `providerConfigs` setting gives it another than its ProviderConfig's role does. */
  readonly hasAccountConflict?: true;
}

/** What an object's own fields give, before the settings leave any account out. */
interface OwnKeys {
  readonly keys: ScopedKey[];
  readonly sideEffects: ScopedKey[];
  readonly account?: string;
}

/** The kind rules that fit a kind. */
interface KindPlan {
  /** Their templates, each with the service that its rule names, if any. */
  readonly templates: readonly { readonly name: string; readonly service: string | undefined }[];
  /** Whether the templates replace the generic rules. */
  readonly only: boolean;
}

function exclusionOf({ exclude }: Config, object: KubeObject): string | undefined {
  const { namespace, annotations } = object.metadata;
  const ignore = annotations?.[IGNORE_ANNOTATION];
  if (ignore !== undefined && ignore.trim().toLowerCase() !== 'false') return 'ignored';
  if (fitsKind(exclude.kinds, object)) return 'excluded-kind';
  return namespace && exclude.namespaces.some((glob) => fitsGlob(glob, namespace)) ? 'excluded-namespace' : undefined;
}

/** Whether an object must never be nudged. */
export const isExcluded = (config: Config, object: KubeObject): boolean => exclusionOf(config, object) !== undefined;

/** Whether discovery lists a kind. ACK's own bookkeeping kinds are in the bare group `services.k8s.aws`. */
export const isWantedKind = (config: Config, kind: ServedKind): boolean =>
  !fitsKind(config.exclude.kinds, kind) &&
  (kind.categories.includes('managed') || isAck(groupOf(kind)) || config.kinds.some((of) => fitsKind(of.kind, kind)));

/** Whether a kind's objects stand for cloud resources. Those of any other kind have keys only by an annotation. */
export const isCloudKind = (config: Config, kind: TypeMeta): boolean =>
  serviceOfGroup(groupOf(kind)) !== undefined || config.kinds.some((rule) => fitsKind(rule.kind, kind));

/** Changes whenever an unchanged object could get other keys. */
export function rulesFingerprint({ kinds, providerConfigs, accounts, exclude }: Config): string {
  const sets = [accounts, exclude.accounts, exclude.kinds, exclude.namespaces, Object.entries(providerConfigs)];
  const builtIn = CLOUDS.map(({ kindRules, keyData }) => [kindRules, keyData]);
  const rules = [LOGIC_VERSION, FIELD_WORDS, builtIn, kinds, sets.map((set) => set.toSorted())];
  // A function's text differs between a bundle and a checkout, so functions count as logic.
  const text = JSON.stringify(rules, (_, value: unknown) => (value instanceof RegExp ? String(value) : value));
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

function planOf(config: Config, typeMeta: TypeMeta): KindPlan {
  const known = [...config.kinds, ...CLOUDS.flatMap(({ kindRules }) => kindRules)];
  const rules = known.filter(({ kind }) => fitsKind(kind, typeMeta));
  const templates = rules.flatMap(({ ids = [], service }) => ids.map((name) => ({ name, service })));
  return { templates, only: rules.some(({ only }) => only) };
}

function keysByRules(
  view: View,
  plan: KindPlan,
  resource: Pick<Resource, 'service' | 'account' | 'region'>,
): ScopedKey[] {
  const { account, region } = resource;
  return plan.templates.flatMap(({ name, service = resource.service }) =>
    fillings(name, (field) => valuesOf(view, field)).flatMap((values) => {
      const text = render(name, values);
      if (service === undefined) return keysForName(text);
      return (
        keysOfReference(text, { account, region }) ??
        HOME.bareNames?.keysOf(name, values, { service, account, region }) ??
        []
      );
    }),
  );
}

const watchedKeys = ({ metadata }: KubeObject): ScopedKey[] =>
  metadata.annotations?.[WATCH_ANNOTATION]?.split(/[\s,]+/).flatMap(keysForName) ?? [];

/** Gives the keys that wake an object. */
export function createIdentifier(config: Config): (object: KubeObject, clues?: AccountClues) => Identity {
  const refuseAccount = createAccountFilter(config);
  const refusalOf = (key: ScopedKey, account?: string) => refuseAccount(key.account ?? account);
  const planFor = memoize((apiVersion) => memoize((kind) => planOf(config, { apiVersion, kind })));

  function configuredAccount(object: KubeObject, clues: AccountClues): string | undefined {
    const isCrossplane = /\.(upbound|crossplane)\.io$/.test(groupOf(object));
    return isCrossplane ? settingFor(config, providerConfigRefOf(object), clues)?.account : undefined;
  }

  function ownKeys(view: View, plan: KindPlan, configured?: string): OwnKeys {
    const found = askClouds((cloud) => cloud.resourceOf(view, configured));
    // An object of no known cloud may still name the home cloud's resources, through a kind rule that has a `service`.
    const resource = found ?? { ...HOME.bareNames?.scopeOf(view, configured), keys: () => [] };
    const keys = [...(plan.only ? [] : resource.keys()), ...keysByRules(view, plan, resource)];
    const stored = (some: ScopedKey[]): ScopedKey[] => (found?.narrow ? some.map(found.narrow) : some);
    // A resource that does not exist yet has nothing to lose.
    const sideEffects = found && keys.length > 0 ? found.sideEffects(keys) : [];
    return { keys: stored(keys), sideEffects: stored(sideEffects), account: found?.account };
  }

  function withSideEffects(keys: ScopedKey[], { sideEffects, account }: OwnKeys): Identity {
    const served = sideEffects.filter((key) => !refusalOf(key, account));
    const all = distinctKeys([...keys, ...served]);
    if (all.length > LIMITS.keysPerObject) return { keys, incomplete: 'too-many-dependencies' };
    return served.length < sideEffects.length ? { keys: all, incomplete: 'unserved-dependency' } : { keys: all };
  }

  /** `configured` is the account of the object's ProviderConfig. */
  function identifyIn(object: KubeObject, configured?: string): Identity {
    const view = viewOf(object);
    const own = ownKeys(view, planFor(object.apiVersion)(object.kind), configured);
    const watched = watchedKeys(object);
    const keys = distinctKeys([
      ...own.keys.filter((key) => !refusalOf(key, own.account)),
      ...watched.filter((key) => !refusalOf(key)),
    ]);
    // With only some of its keys, the object would count as routable and still miss changes.
    if (keys.length > LIMITS.keysPerObject) return { keys: [], reason: 'too-many-keys' };
    if (keys.length > 0) return withSideEffects(keys, own);
    const [first] = [...own.keys, ...watched];
    return { keys: [], reason: (first && refusalOf(first, own.account)) ?? reasonForNoKeys(view) };
  }

  /** Where the setting and the role give an object different keys, either may be right, so it gets both. */
  function identify(object: KubeObject, clues: AccountClues): Identity {
    const [setting, role] = [configuredAccount(object, clues), clues.roleAccount];
    const bySetting = identifyIn(object, setting ?? role);
    const byRole = setting && role && setting !== role ? identifyIn(object, role) : bySetting;
    if (isEqual(bySetting.keys, byRole.keys)) return bySetting;
    return { keys: distinctKeys([...byRole.keys, ...bySetting.keys]), hasAccountConflict: true };
  }

  return (object, clues = {}) => {
    const identity = identify(object, clues);
    const exclusion = exclusionOf(config, object);
    return exclusion ? { keys: [], reason: exclusion, excludedKeys: identity.keys } : identity;
  };
}

/** Whether its controller has found or made the resource. An adopted one may never get the id that creation gives. */
const existsInCloud = ({ object, observed }: View): boolean =>
  observed.some(({ name }) => name === 'id') ||
  object.metadata.annotations?.['services.k8s.aws/adopted'] === 'true' ||
  ['Ready', 'ACK.ResourceSynced', 'ACK.Adopted'].some((type) => statusOf(object, type) === 'True');

function reasonForNoKeys(view: View): string {
  const { object } = view;
  if (object.metadata.annotations?.[WATCH_ANNOTATION] !== undefined) return 'unreadable-watch';
  const isCloudKind = serviceOfGroup(groupOf(object)) !== undefined;
  return isCloudKind && !existsInCloud(view) ? 'not-created-yet' : 'no-identifier';
}
