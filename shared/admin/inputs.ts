/** What operators type. Both the CLI and the function parse it, so each schema must accept its own output. */

import * as z from 'zod/mini';
import { account as anyAccount } from '../config/clouds.ts';
import { clusterName, text } from '../fields.ts';
import { LIMITS } from '../limits.ts';
import { targetId } from '../model/target.ts';
import { pauseId } from '../table/control.ts';
import { routeView, targetView } from './views.ts';

export const shortText = text.check(z.maxLength(LIMITS.identifierLength));

/** A cloud resource or a Kubernetes object, in any form that people have it. An ARN runs to twice a key's length. */
export const typedName = text.check(z.maxLength(2 * LIMITS.keyBytes));

/** The table's limits count bytes, where zod's count characters. */
export const atMostBytes = <Value>(bytes: number, textOf: (value: Value) => string) =>
  z.refine<Value>((value) => Buffer.byteLength(textOf(value)) <= bytes, `expected at most ${bytes} bytes in all`);

const fitsFeedId = atMostBytes<string>(LIMITS.identifierLength, String);

/** The id of a Google Cloud project may start with a domain, so its pattern alone does not bound it. */
export const account = anyAccount.check(fitsFeedId);

/** For a value that goes into a table item as it is. */
export const fitsItem = atMostBytes<unknown>(LIMITS.storedInputBytes, JSON.stringify);

const LAST_INSTANT = Date.parse('9999-12-31T23:59:59.999Z');

/** In epoch milliseconds. The table's keys and ISO 8601 have room for no other times. */
export const instant = z.number().check(z.minimum(0), z.maximum(LAST_INSTANT));

const isInstant = (typed: string): boolean => instant.safeParse(Date.parse(typed)).success;

const shaped = (pattern: RegExp, expected: string) =>
  shortText.check(z.toLowerCase(), z.regex(pattern, `expected ${expected}`));

const label = (what: string) => shaped(/^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/, what);

export const pageOf = <Item extends z.ZodMiniType>(item: Item) =>
  z.array(item).check(z.maxLength(LIMITS.adminPageItems));

export const controllerRoles = z.array(shortText).check(z.maxLength(LIMITS.keysPerObject));

/** Narrows down the objects that a name can mean. */
export const narrowing = { cluster: z.optional(clusterName), namespace: z.optional(label('a namespace')) };

export const selector = z.strictObject({ resource: typedName, ...narrowing });

export const scope = z.strictObject({
  cluster: z.optional(clusterName),
  account: z.optional(account),
  kind: z.optional(shortText),
});

export const pausedScope = z
  .strictObject({ ...scope.shape, namespace: narrowing.namespace, exceptKinds: z.optional(pageOf(shortText)) })
  .check(atMostBytes(LIMITS.idBytes, pauseId), fitsItem);

/** A target or a route from an earlier answer. The caller may have changed it, so it is checked to fit the table. */
export const returnedTarget = targetView.check(atMostBytes(LIMITS.idBytes, targetId));
export const returnedRoute = z
  .extend(routeView, {
    key: z.string().check(atMostBytes(LIMITS.keyBytes, String)),
    account: z.optional(z.string().check(fitsFeedId)),
    region: z.optional(z.string().check(fitsFeedId)),
    target: returnedTarget,
  })
  .check(fitsItem);

/** A manual route as a file holds it. */
export const routeEntry = z
  .strictObject({
    resource: typedName,
    account: z.optional(account),
    region: z.optional(label('a region such as eu-west-1')),
    cluster: clusterName,
    apiVersion: shaped(/^([a-z0-9.-]+\/)?v\w+$/, 'a group and version such as kustomize.toolkit.fluxcd.io/v1'),
    kind: shortText.check(z.regex(/^[A-Za-z][A-Za-z0-9-]*$/, 'expected a kind such as Kustomization')),
    plural: z.optional(label("the kind's plural, such as kustomizations")),
    namespace: narrowing.namespace,
    name: shaped(/^[a-z0-9][a-z0-9.:-]*$/, "an object's name, of a to z, digits, dots and hyphens"),
    addedBy: z.optional(shortText),
    addedAt: z.optional(text.check(z.refine(isInstant, 'expected a time such as 2031-04-05T06:07Z'))),
  })
  .check(atMostBytes(LIMITS.idBytes, targetId));

export type Selector = z.infer<typeof selector>;
export type RouteEntry = z.infer<typeof routeEntry>;
