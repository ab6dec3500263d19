/**
 * Composes the notifications and Kubernetes Events. Users' rules match on their fields, so those are public. No I/O.
 */

import { uniq, uniqBy } from 'es-toolkit';
import { someOf } from '../../../shared/abridge.ts';
import { nameOfCaller } from '../../../shared/clouds/index.ts';
import { groupBy } from '../../../shared/collections.ts';
import { digest } from '../../../shared/digest.ts';
import { LIMITS } from '../../../shared/limits.ts';
import type { Caller } from '../../../shared/model/caller.ts';
import type { FeedState } from '../../../shared/model/feed.ts';
import { NOTIFICATION_VERSION, type ObjectEvent } from '../../../shared/model/notification.ts';
import { kindId, objectName, type Target, targetId } from '../../../shared/model/target.ts';
import type { News, Notification } from '../../../shared/table/outbox.ts';

const listed = <T>(all: readonly T[]): T[] => all.slice(0, LIMITS.listedInNotification);

/** A sentence goes into mail, chat and EventBridge's templates, which escape nothing. So no name may hold markup. */
const asSentence = (text: string): string => text.replace(/[^\w .,:/@+=()-]/g, '?');

const timeOf = (at: number): string => new Date(at).toISOString();

const shortName = (target: Target): string => `${target.kind} ${objectName(target)} in ${target.cluster}`;

const byWhom = (caller: Caller): string =>
  nameOfCaller(caller) + (caller.via && caller.principal ? ` (via ${caller.via})` : '');

/** `identity` is whatever tells the notification from all others of its type. */
function notification(type: string, identity: unknown, at: number, summary: string, fields: object): Notification {
  const detail = { version: NOTIFICATION_VERSION, id: digest([type, identity]), summary: asSentence(summary) };
  return { type, at, detail: JSON.stringify({ ...detail, ...fields }) };
}

/** `say` gets the calls and the targets in a few words. */
function aboutChanges(
  type: string,
  news: readonly News[],
  now: number,
  say: (actions: string, targets: string) => string,
  fields: object = {},
): Notification {
  const targets = uniqBy(
    news.flatMap((each) => each.targets),
    targetId,
  );
  const actions = uniq(news.map(({ action }) => action));
  const times = news.map(({ at }) => at);
  const identity = uniq(news.map(({ position }) => position)).sort();
  return notification(type, identity, now, say(someOf(actions, 1), someOf(targets.map(shortName), 1)), {
    ...fields,
    changeCount: uniq(news.map(({ event, position }) => event ?? position)).length,
    firstAt: timeOf(Math.min(...times)),
    lastAt: timeOf(Math.max(...times)),
    eventIds: listed(uniq(news.flatMap(({ event }) => event ?? []))),
    actions: listed(actions),
    feeds: listed(uniq(news.flatMap(({ feed }) => feed ?? []))),
    targetCount: targets.length,
    targets: listed(targets).map(({ cluster, namespace, name, ...of }) => ({
      cluster,
      kind: kindId(of),
      namespace,
      name,
    })),
  });
}

/** One person has another role in each account, so a field is given only if all of the changes agree on it. */
function callerOfAll(news: readonly [News, ...News[]]): Caller & { name: string } {
  const [first] = news;
  const agreed = (field: 'principal' | 'session' | 'sourceIdentity'): string | undefined =>
    news.every((each) => each[field] === first[field]) ? first[field] : undefined;
  return {
    name: nameOfCaller(first),
    principal: agreed('principal'),
    session: agreed('session'),
    sourceIdentity: agreed('sourceIdentity'),
    via: first.via ?? 'unknown',
  };
}

/**
 * One notification for each caller's name and `via`, however much that caller changed. Past `LIMITS.callersNotified`,
 * the remaining callers share one.
 */
export function outsideChanges(news: readonly News[], now: number): Notification[] {
  const TYPE = 'Outside Change';
  const groups = [...groupBy(news, (each) => `${nameOfCaller(each)} ${each.via ?? 'unknown'}`).values()];
  // A change by hand must not be lost among those of a hundred programs.
  const isByHand = ([{ via }]: readonly [News, ...News[]]): number => Number(via === 'console' || via === 'cli');
  const rest = groups.sort((a, b) => isByHand(b) - isByHand(a)).splice(LIMITS.callersNotified);
  const own = groups.map((group) => {
    const [first] = group;
    const caller = callerOfAll(group);
    return aboutChanges(TYPE, group, now, (how, what) => `${byWhom(first)} changed ${what}: ${how}`, { caller });
  });
  if (rest.length === 0) return own;
  return [...own, aboutChanges(TYPE, rest.flat(), now, (how, what) => `Other callers changed ${what}: ${how}`)];
}

export function unannouncedChanges(news: readonly News[], now: number): Notification[] {
  if (news.length === 0) return [];
  const say = (how: string, what: string): string => `No event announced a change to ${what}, found by ${how}`;
  return [aboutChanges('Unannounced Change', news, now, say)];
}

/** One notification for each state that some feeds have entered. */
export const feedChanges = (changed: readonly { feed: string; state: FeedState }[], now: number): Notification[] =>
  [...groupBy(changed, ({ state }) => state)].map(([state, all]) => {
    const feeds = all.map(({ feed }) => feed);
    const summary = `The feed ${someOf(feeds, 1)} ${feeds.length > 1 ? 'are' : 'is'} now ${state}`;
    return notification('Feed State Change', [state, now], now, summary, {
      state,
      feedCount: feeds.length,
      feeds: listed(feeds),
    });
  });

export function kindsUncovered(targets: readonly Target[], now: number): Notification[] {
  if (targets.length === 0) return [];
  const kinds = targets.map((target) => ({ cluster: target.cluster, kind: kindId(target) }));
  const names = someOf(
    kinds.map(({ cluster, kind }) => `${kind} in ${cluster}`),
    1,
  );
  const summary = `${names} lost cover, since events have missed changes to several objects`;
  const fields = { reason: 'unannounced-in-kind', kindCount: kinds.length, kinds: listed(kinds) };
  return [notification('Kind Lost Cover', now, now, summary, fields)];
}

export function objectEventOf(change: News, target: Target): ObjectEvent {
  const { event, position, action, at } = change;
  const message = asSentence(`${byWhom(change)} changed its cloud resource: ${action}`);
  return { target, change: event ?? position, at, message };
}
