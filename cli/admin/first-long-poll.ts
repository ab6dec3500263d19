/** Tells a new user when a cluster's first long poll can come, and what it is waiting for. */
import { inlineCommand, type NamedStack } from '../../shared/admin/commands.ts';
import type { ClusterView, PollsView } from '../../shared/admin/views.ts';
import { MINUTE } from '../../shared/clock.ts';
import { LEASE_PERIOD } from '../../shared/model/lease.ts';
import { formatInterval, plain } from '../output.ts';
import { exactAndRelative } from './format.ts';

/** An object with one of these reasons has waited out `polls.after`, and only its cluster holds it back. */
const SETTLED = ['awaiting-guard', 'no-guard', 'shadow'];

/** What the objects nearest to a long poll still wait for. Undefined if no object will get one just by waiting. */
function waitsOfObjects({ short, firstAt, afterSeconds }: PollsView): string[] | undefined {
  const any = (...reasons: string[]): boolean => short.some(({ reason }) => reasons.includes(reason));
  const after = `polls.after (${formatInterval(afterSeconds)})`;
  const thenAfter = afterSeconds > 0 ? [`and after that for ${after}`] : [];
  if (any(...SETTLED)) return [];
  if (firstAt) return [`for ${after}, which the first object completes at ${exactAndRelative(firstAt)}`];
  if (short.some(({ reason }) => reason.startsWith('feed-')))
    return ['for a live feed, which in AWS needs a CloudTrail trail', ...thenAfter];
  return any('not-ready', 'creating') ? ['for an object to be Ready', ...thenAfter] : undefined;
}

function describeWait({ name, polls, guard, shadow, syncedAt }: ClusterView, stack: NamedStack): string[] {
  if (!polls || polls.long + polls.granting > 0) return [];
  const ofObjects = syncedAt ? waitsOfObjects(polls) : ['for the first sync'];
  if (!ofObjects) return [];
  const waits = [
    ...ofObjects,
    guard &&
      guard.state !== 'present' &&
      `for the guard, which runs every ${LEASE_PERIOD / MINUTE} minutes, to check in on a fresh Lease`,
    shadow && `for shadow mode to end, by ${inlineCommand(stack, 'clusters', 'add', name, '--no-shadow')}`,
  ].filter((wait) => typeof wait === 'string');
  return waits.length > 0 ? [`The first long poll in ${name} waits:`, ...waits.map((wait) => `  ${wait}`)] : [];
}

export function formatFirstLongPolls(clusters: readonly ClusterView[], stack: NamedStack): string {
  const managed = clusters.filter(({ managePolls }) => managePolls);
  if (managed.length > 0)
    return managed
      .flatMap((cluster) => describeWait(cluster, stack))
      .map(plain)
      .join('\n');
  const [first, second] = clusters;
  if (!first) return '';
  const flags = ['--manage-polls', ...(clusters.some(({ shadow }) => shadow) ? ['--no-shadow'] : [])];
  const turnOn = inlineCommand(stack, 'connect', second ? 'NAME' : first.name, ...flags);
  return plain(`Long polls are off. ${turnOn} turns them on.`);
}
