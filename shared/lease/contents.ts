/**
 * What stacks and the guard write on the Lease. No I/O.
 *
 * The spec holds the last renewal by any stack. Several stacks may serve one cluster, and one that lives must not vouch
 * for one that has died, so each also keeps its own last renewal in an annotation.
 */
import { uniq } from 'es-toolkit';
import * as z from 'zod/mini';
import { SECOND } from '../clock.ts';
import { parseJson } from '../json.ts';
import type { KubeObject } from '../model/target.ts';

export const CHECK_IN_ANNOTATION = 'kubenudge.io/guard';

/** The annotation with a stack's last renewal is this prefix and the stack's id. */
export const RENEWAL_PREFIX = 'renewal.kubenudge.io/';

const time = z.pipe(z.iso.datetime({ offset: true }), z.transform(Date.parse));

const renewal = z.object({
  renewTime: time,
  leaseDurationSeconds: z.optional(z.number()),
  /** The objects and kinds that the stack cannot reach. Only the annotation has this, since the spec has no such field. */
  unreached: z.optional(z.array(z.string())),
});

export type Renewal = z.infer<typeof renewal>;

const checkIn = z.object({
  v: z.literal(1),
  at: time,
  /** The guard is taking long polls back, so a stack must give none. */
  releasing: z.boolean(),
  /** When the guard first saw each renewal that is on the Lease, by that renewal's own time. */
  firstSeen: z.record(z.string(), z.number()),
});

export type CheckIn = Omit<z.infer<typeof checkIn>, 'v'>;

export const checkInOf = ({ metadata }: KubeObject): CheckIn | undefined =>
  checkIn.safeParse(parseJson(metadata.annotations?.[CHECK_IN_ANNOTATION] ?? '')).data;

export function checkInPatch({ at, releasing, firstSeen }: CheckIn): object {
  const value = { v: 1, at: new Date(at).toISOString(), releasing, firstSeen };
  return { metadata: { annotations: { [CHECK_IN_ANNOTATION]: JSON.stringify(value) } } };
}

export const lastRenewalOf = ({ spec }: KubeObject): Renewal | undefined => renewal.safeParse(spec).data;

/** Each stack's last renewal, by the name of its annotation. */
export function renewalsOf({ metadata }: KubeObject): Map<string, Renewal> {
  const annotations = Object.entries(metadata.annotations ?? {}).filter(([name]) => name.startsWith(RENEWAL_PREFIX));
  return new Map(
    annotations.flatMap(([name, value]) => {
      const parsed = renewal.safeParse(parseJson(value)).data;
      return parsed ? [[name, parsed] as const] : [];
    }),
  );
}

/** The objects and kinds that these renewals name, since their stacks' nudges do not reach them. */
export const unreachedIn = (renewals: Iterable<Pick<Renewal, 'unreached'>>): string[] =>
  uniq([...renewals].flatMap(({ unreached = [] }) => unreached)).sort();

export function renewalPatch(
  { metadata }: KubeObject,
  stack: string,
  at: number,
  lasts: number,
  unreached?: readonly string[],
): object {
  // The API server takes this time only with six decimals.
  const renewTime = new Date(at).toISOString().replace('Z', '000Z');
  const renewed = { renewTime, leaseDurationSeconds: Math.max(Math.floor(lasts / SECOND), 1) };
  const annotations = { [RENEWAL_PREFIX + stack]: JSON.stringify({ ...renewed, unreached }) };
  return {
    metadata: { resourceVersion: metadata.resourceVersion, annotations },
    spec: { holderIdentity: stack, ...renewed },
  };
}

/** Removes these stacks' renewals, unless the Lease has changed since it was read. */
export const forgettingPatch = ({ metadata: { resourceVersion } }: KubeObject, names: readonly string[]): object => ({
  metadata: { resourceVersion, annotations: Object.fromEntries(names.map((name) => [name, null])) },
});
