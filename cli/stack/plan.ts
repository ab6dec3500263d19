/** What a deploy would change, worked out from the stack as it is and as it would be. */
import { difference, groupBy, isEqual, omit, union } from 'es-toolkit';
import * as z from 'zod/mini';
import { isRecord } from '../../shared/json.ts';

interface Resource {
  readonly Type: string;
  readonly Properties?: Readonly<Record<string, unknown>>;
}

export interface Stack {
  /** Absent if there is no stack yet. */
  readonly version?: string;
  /** Absent if they could not be read. */
  readonly settings?: unknown;
  readonly resources: Readonly<Record<string, Resource>>;
}

const change = z.enum(['add', 'change', 'remove']);

export const planSchema = z.object({
  version: z.object({ from: z.optional(z.string()), to: z.optional(z.string()) }),
  /** Absent if the settings could not be compared. */
  settings: z.optional(
    z.array(z.object({ change, path: z.string(), from: z.optional(z.unknown()), to: z.optional(z.unknown()) })),
  ),
  resources: z.array(
    z.object({ change, id: z.string(), type: z.string(), properties: z.optional(z.array(z.string())) }),
  ),
  iam: z.array(z.object({ change, id: z.string(), effect: z.string(), actions: z.array(z.string()), on: z.string() })),
});

export type Plan = z.infer<typeof planSchema>;

const keysOf = (before: object, after: object): string[] => union(Object.keys(before), Object.keys(after));

const isAbsentOr = <T>(value: unknown, is: (value: unknown) => value is T): value is T | undefined =>
  value === undefined || is(value);

/** One entry for each value, and for each item of a list. The order of a list is no change. */
function settingChanges(from: unknown, to: unknown, path = ''): NonNullable<Plan['settings']> {
  if (isEqual(from, to)) return [];
  if (isAbsentOr(from, isRecord) && isAbsentOr(to, isRecord)) {
    const [before, after] = [new Map(Object.entries(from ?? {})), new Map(Object.entries(to ?? {}))];
    return keysOf(from ?? {}, to ?? {}).flatMap((key) =>
      settingChanges(before.get(key), after.get(key), path === '' ? key : `${path}.${key}`),
    );
  }
  if (isAbsentOr(from, Array.isArray) && isAbsentOr(to, Array.isArray)) {
    const [before = [], after = []] = [from, to].map((list = []) => list.map((item) => JSON.stringify(item)));
    return [
      ...difference(before, after).map((item) => ({ change: 'remove' as const, path, from: JSON.parse(item) })),
      ...difference(after, before).map((item) => ({ change: 'add' as const, path, to: JSON.parse(item) })),
    ];
  }
  if (from === undefined) return [{ change: 'add', path, to }];
  return to === undefined ? [{ change: 'remove', path, from }] : [{ change: 'change', path, from, to }];
}

/** A function's `Code` is left out: it names a folder that is new for every deploy. */
const comparable = ({ Properties = {}, ...attributes }: Resource): Record<string, unknown> => ({
  ...attributes,
  ...omit(Properties, ['Code']),
});

function resourceChanges(deployed: Stack['resources'], next: Stack['resources']): Plan['resources'] {
  return keysOf(deployed, next).flatMap((id): Plan['resources'] => {
    const [before, after] = [deployed[id], next[id]];
    if (before && after) {
      const [from, to] = [comparable(before), comparable(after)];
      const properties = keysOf(from, to).filter((key) => !isEqual(from[key], to[key]));
      return properties.length > 0 ? [{ change: 'change', id, type: after.Type, properties }] : [];
    }
    if (before) return [{ change: 'remove', id, type: before.Type }];
    return after ? [{ change: 'add', id, type: after.Type }] : [];
  });
}

/** A part of a template on one line. An intrinsic function is shown by its argument, and a join as `Fn::Sub` would have it. */
function inline(value: unknown): string {
  if (Array.isArray(value)) return value.map(inline).join(', ');
  if (!isRecord(value)) return String(value);
  if ('Fn::GetAtt' in value) return [value['Fn::GetAtt']].flat().join('.');
  const [separator, parts] = [value['Fn::Join']].flat();
  if (Array.isArray(parts))
    return parts.map((part) => (isRecord(part) ? `\${${inline(part)}}` : part)).join(String(separator));
  return Object.entries(value)
    .map(([key, inner]) => (key === 'Ref' || key.startsWith('Fn::') ? inline(inner) : `${key} ${inline(inner)}`))
    .join(' and ');
}

/** The IAM statements anywhere in a part of a template: in roles, trust policies, and queues' and buses' policies. */
function statementsIn(part: unknown): Record<string, unknown>[] {
  if (isRecord(part) && 'Effect' in part && 'Action' in part) return [part];
  return typeof part === 'object' && part !== null ? Object.values(part).flatMap(statementsIn) : [];
}

function statementsOf({ Type, Properties = {} }: Resource): Record<string, unknown>[] {
  if (Type !== 'AWS::Lambda::Permission') return statementsIn(Properties);
  const { Action, Principal, FunctionName, ...limits } = Properties;
  const Condition = Object.keys(limits).length > 0 ? limits : undefined;
  return [{ Effect: 'Allow', Action, Principal, Resource: FunctionName, Condition }];
}

/** Splits statements into one entry for each action on each resource, so that regrouping them is no change. */
function permissionsOf(resources: Stack['resources']) {
  const permissions = Object.entries(resources).flatMap(([id, resource]) =>
    statementsOf(resource).flatMap(({ Effect, Action, Resource = 'itself', Principal, Condition }) => {
      const limits = `${Principal ? ` for ${inline(Principal)}` : ''}${Condition ? ` if ${inline(Condition)}` : ''}`;
      return [Resource].flat().flatMap((target) => {
        const grant = { id, effect: inline(Effect), on: inline(target) + limits };
        return [Action].flat().map((action) => ({ grant, action: inline(action) }));
      });
    }),
  );
  return new Map(permissions.map((permission) => [JSON.stringify(permission), permission]));
}

function iamChanges(deployed: Stack['resources'], next: Stack['resources']): Plan['iam'] {
  const [before, after] = [permissionsOf(deployed), permissionsOf(next)];
  const only = (change: 'add' | 'remove', these: typeof before, those: typeof before): Plan['iam'] => {
    const permissions = [...these].filter(([key]) => !those.has(key)).map(([, permission]) => permission);
    return Object.values(groupBy(permissions, ({ grant }) => JSON.stringify(grant))).flatMap((group) =>
      group.slice(0, 1).map(({ grant }) => ({ change, ...grant, actions: group.map(({ action }) => action) })),
    );
  };
  return [...only('remove', before, after), ...only('add', after, before)].sort((a, b) => a.id.localeCompare(b.id));
}

export function planOf(deployed: Stack, next: Stack): Plan {
  const known = deployed.settings !== undefined && next.settings !== undefined;
  return {
    version: { from: deployed.version, to: next.version },
    settings: known ? settingChanges(deployed.settings, next.settings) : undefined,
    resources: resourceChanges(deployed.resources, next.resources),
    iam: iamChanges(deployed.resources, next.resources),
  };
}

const SIGNS = { add: '+', change: '~', remove: '-' };

function settingLine({ change, path, from, to }: NonNullable<Plan['settings']>[number]): string {
  const values = [from, to].filter((value) => value !== undefined).map((value) => JSON.stringify(value));
  return `${SIGNS[change]} ${path}: ${values.join(' -> ')}`;
}

const resourceLine = ({ change, id, type, properties }: Plan['resources'][number]): string =>
  `${SIGNS[change]} ${id} (${type})${properties ? `: ${properties.join(', ')}` : ''}`;

const iamLine = ({ change, id, effect, actions, on }: Plan['iam'][number]): string =>
  `${SIGNS[change]} ${id}: ${effect} ${actions.join(', ')} on ${on}`;

/**
 * One line for each setting and resource that the deploy removes. Settings are listed too, since dropping one such as
 * `exclude.kinds` may remove no resource.
 */
export function removalsOf({ settings = [], resources }: Plan): string[] {
  const removed = ({ change }: { change: string }) => change === 'remove';
  return [...settings.filter(removed).map(settingLine), ...resources.filter(removed).map(resourceLine)];
}

/** The lines that `deploy --dry-run` prints. */
export function describePlan({ version: { from, to }, settings, resources, iam }: Plan): string[] {
  const section = (heading: string, lines: readonly string[]) =>
    lines.length > 0 ? [`${heading}:`, ...lines.map((line) => `  ${line}`)] : [`${heading}: no change`];
  return [
    `Version: ${from === to ? to : `${from ?? 'none deployed'} -> ${to}`}`,
    ...(settings ? section('Settings', settings.map(settingLine)) : ['Settings: could not be compared']),
    ...section('Resources', resources.map(resourceLine)),
    ...section('IAM', iam.map(iamLine)),
    "This was a dry run: nothing was deployed. The functions' code was not compared.",
  ];
}
