import { partition, uniq } from 'es-toolkit';
import pMap from 'p-map';
import { resumeCommand, stopCommand } from '../../../shared/admin/commands.ts';
import type { Selector } from '../../../shared/admin/inputs.ts';
import type { InputOf } from '../../../shared/admin/operations.ts';
import { maybeTimeView, type PauseView, timeView } from '../../../shared/admin/views.ts';
import { conclude } from '../../../shared/backlog/backlog.ts';
import { adoptParked, countTargets, parkedTickets, type TargetCount } from '../../../shared/backlog/parked.ts';
import { collect, pagesOf } from '../../../shared/collections.ts';
import { coversKind, pauseHolding, pauseKeyOf } from '../../../shared/delivery/pauses.ts';
import { InputError, OperationError } from '../../../shared/errors.ts';
import { LIMITS } from '../../../shared/limits.ts';
import { changesPoll, type Nudge } from '../../../shared/model/nudge.ts';
import { isKindCalled, type KindRef, kindId, type Target } from '../../../shared/model/target.ts';
import { wakeDrain } from '../../../shared/queues/nudges.ts';
import {
  deletePause,
  describeScope,
  type Pause,
  type PauseScope,
  pauseId,
  putPause,
} from '../../../shared/table/control.ts';
import { entriesOf } from '../../../shared/table/inventory.ts';
import { manualRoutesOf } from '../../../shared/table/manual.ts';
import { rowId } from '../../../shared/table/rows.ts';
import { mayHaveObjects, readKindSyncs } from '../../../shared/table/syncs.ts';
import { ticketsOf } from '../../../shared/table/tickets.ts';
import { type Admin, AT_ONCE, clustersIn, type Operation, withList } from '../context.ts';
import { locateWithChildren } from '../lookup/composites.ts';
import { unservedAccounts } from '../lookup/reasons.ts';
import { countPausedPolls, countPausedTargets } from './polls.ts';

export const pauseViewOf = (pause: Pause): PauseView => ({
  ...pause,
  addedAt: timeView(pause.addedAt),
  until: maybeTimeView(pause.until),
});

const DISCARDED_AT_ONCE = 100;

const scopeOfTarget = (target: Target): PauseScope => ({
  cluster: target.cluster,
  kind: kindId(target),
  namespace: target.namespace,
  name: target.name,
});

/** Refuses a scope with a part that fits nothing, since in an incident a typo must not pass for a pause. */
async function checkScope(admin: Admin, { cluster, account, kind, namespace, exceptKinds = [] }: PauseScope) {
  const clusters = clustersIn(admin, cluster);
  const [unserved] = unservedAccounts(admin.config, [{ account }]);
  if (unserved) throw new InputError(`nothing was paused, since ${unserved}`);
  const patterns = kind === undefined ? exceptKinds : [kind, ...exceptKinds];
  if (patterns.length === 0 && namespace === undefined) return;

  const syncs = (await pMap(clusters, ({ name }) => readKindSyncs(admin.table, name), AT_ONCE)).flat();
  const manual = (await pMap(clusters, ({ name }) => collect(manualRoutesOf(admin.table, name)), AT_ONCE)).flat();
  const kinds = [...syncs.map((sync) => sync.kind), ...manual.map(({ target }) => target)];
  for (const pattern of patterns) checkKind(pattern, kinds);

  if (namespace === undefined || manual.some(({ target }) => target.namespace === namespace)) return;
  for (const sync of syncs.filter(mayHaveObjects))
    for await (const _ of entriesOf(admin.table, sync.cluster, kindId(sync.kind), { prefix: `${namespace}/` })) return;
  throw new InputError(`no known object is in the namespace ${namespace}, so nothing was paused`);
}

function checkKind(pattern: string, kinds: readonly KindRef[]): void {
  if (kinds.some((kind) => coversKind(pattern, kind))) return;
  const near = uniq(kinds.filter((kind) => isKindCalled(pattern, kind)).map(kindId));
  const lead = `no known kind fits ${pattern}, so nothing was paused; give Kind or Kind.group, where * matches anything`;
  throw new InputError(withList(near.length > 0 ? `${lead}. Did you mean:` : lead, near));
}

type Terms = Pick<InputOf<'pause'>, 'reason' | 'duration'>;

const existingPause = ({ control }: Admin, scope: PauseScope): Pause | undefined =>
  control.pauses.find((each) => pauseId(each.scope) === pauseId(scope));

/** A pause that is made again keeps its author and its reason. Its end and its exceptions are those given last. */
function newPause(admin: Admin, scope: PauseScope, { reason, duration }: Terms): Pause {
  const now = admin.clock.now();
  const { addedBy = admin.caller, addedAt = now, reason: earlier } = existingPause(admin, scope) ?? {};
  return {
    scope,
    addedBy,
    addedAt,
    reason: reason ?? earlier,
    until: duration === undefined ? undefined : now + duration,
  };
}

/** The earlier pause may be someone else's, so a change to its end or its exceptions is pointed out. */
function replacementWarnings(admin: Admin, { scope, until }: Pause): string[] {
  const old = existingPause(admin, scope);
  if (!old || (old.until === until && describeScope(old.scope) === describeScope(scope))) return [];
  const end = old.until === undefined ? 'had no end' : `was to end at ${timeView(old.until)}`;
  return [`this replaces the pause of ${describeScope(old.scope)} by ${old.addedBy}, which ${end}`];
}

/** A drain holds back only what a current pause covers, so waking it is enough to release parked work. */
const wakeDrains = (admin: Admin): Promise<unknown> =>
  pMap(clustersIn(admin), ({ name }) => wakeDrain(admin.queues, name), AT_ONCE);

export const pause: Operation<'pause'> = async (admin, { scope, ...terms }) => {
  await checkScope(admin, scope);
  const made = newPause(admin, scope, terms);
  await putPause(admin.table, made);
  // A new exception frees what an earlier pause of this scope has parked.
  if (scope.exceptKinds) await wakeDrains(admin);
  return { ...pauseViewOf(made), ...(await countPausedPolls(admin, made)), warnings: replacementWarnings(admin, made) };
};

/** Each target gets a pause of its own, so the pause is found again by any name of the resource or of an object. */
export const pauseResource: Operation<'pause.resource'> = async (admin, { reason, duration, ...selector }) => {
  const { matches, reasons, warnings = [] } = await locateWithChildren(admin, selector, 'acts');
  if (matches.length === 0) throw new OperationError(withList(`${selector.resource} has no target to pause:`, reasons));
  if (matches.length > LIMITS.pausedTargets)
    throw new InputError(
      `${selector.resource} has ${matches.length} targets, and at most ${LIMITS.pausedTargets} can be paused by name; ` +
        'narrow it with --cluster or --namespace, or pause their --kind',
    );
  const made = matches.map(({ target }) => newPause(admin, scopeOfTarget(target), { reason, duration }));
  await pMap(made, (each) => putPause(admin.table, each), AT_ONCE);
  return {
    pauses: made.map(pauseViewOf),
    ...(await countPausedTargets(
      admin,
      made,
      matches.map(({ target }) => target),
    )),
    controllers: matches.map(({ target }) => ({ target, stopCommand: stopCommand(admin.config, target) })),
    warnings: [...warnings, ...made.flatMap((each) => replacementWarnings(admin, each))],
  };
};

/** Drops the nudges that only the lifted pauses hold back, as far as time allows. Changes of poll intervals are kept. */
async function discard(admin: Admin, lifted: readonly Pause[], others: readonly Pause[]) {
  const now = admin.clock.now();
  const isHeldBy = (pauses: readonly Pause[], nudge: Nudge): boolean =>
    pauseHolding({ pauses }, nudge, now) !== undefined;
  const result = { outcome: 'paused', reason: `discarded by ${admin.caller} on resuming` } as const;
  const discarded = new Set<string>();
  for (const { name } of clustersIn(admin)) {
    for await (const { items } of pagesOf(ticketsOf(admin.table, name), DISCARDED_AT_ONCE)) {
      // Events that are yet to come may merge into a nudge that is not due, so that one stays.
      const due = items.filter((each) => each.due <= now && !changesPoll(each));
      const toDiscard = due.filter((each) => isHeldBy(lifted, each) && !isHeldBy(others, each));
      let finished = true;
      async function drop(ticket: Nudge, index: number): Promise<void> {
        finished &&= !admin.softDeadline.aborted || index + discarded.size === 0;
        if (!finished) return;
        await conclude(admin, ticket, result);
        discarded.add(rowId(ticket.target));
      }
      await pMap(toDiscard, drop, AT_ONCE);
      if (!finished) return { discarded: discarded.size, finished };
    }
  }
  return { discarded: discarded.size, finished: true };
}

/** How many targets the lifted pauses have parked that no other pause covers. */
function countReleased(admin: Admin, lifted: readonly Pause[], others: readonly Pause[]): Promise<TargetCount> {
  const parked = clustersIn(admin).map(({ name }) => parkedTickets(admin.table, name, lifted.map(pauseKeyOf)));
  return countTargets(parked, admin.softDeadline, (each) => !pauseHolding({ pauses: others }, each, admin.clock.now()));
}

/** A target that is named in full is not looked up, so its pause can be lifted after the object is gone. */
async function scopesOfResource(admin: Admin, selector: Selector): Promise<PauseScope[]> {
  const named = admin.control.pauses.filter(
    ({ scope }) => scope.name !== undefined && describeScope(scope).toLowerCase() === selector.resource.toLowerCase(),
  );
  if (named.length > 0) return named.map(({ scope }) => scope);
  return (await locateWithChildren(admin, selector, 'acts')).matches.map(({ target }) => scopeOfTarget(target));
}

export const resume: Operation<'resume'> = async (admin, { scope, resource, discard: discarding, continued }) => {
  const { cluster, namespace } = scope;
  const scopes = resource === undefined ? [scope] : await scopesOfResource(admin, { resource, cluster, namespace });
  const ids = new Set(scopes.map(pauseId));
  const [lifted, others] = partition(admin.control.pauses, (each) => ids.has(pauseId(each.scope)));
  const found = lifted.length > 0;
  if (!found && !continued && others.length > 0) {
    const lead = resource === undefined ? 'no pause has exactly that scope' : `${resource} has no pause of its own`;
    const commands = others.map((other) => resumeCommand(admin, other.scope));
    throw new InputError(withList(`${lead}; these lift the pauses that there are:`, commands));
  }

  for (const { name } of clustersIn(admin)) await adoptParked(admin, name, admin.softDeadline);
  // The pause stays until all is discarded, since the drain hands out whatever no pause covers.
  const { discarded, finished } =
    found && discarding ? await discard(admin, lifted, others) : { discarded: 0, finished: true };
  const pauses = others.map(pauseViewOf);
  if (!finished) return { discarded, released: 0, pauses, lifted: false, more: true };

  // The count comes first, since the drain takes tickets away as soon as the pause is gone.
  const { targets: released, isPartial: releasedIsPartial } = await countReleased(admin, lifted, others);
  await pMap(lifted, (each) => deletePause(admin.table, each.scope), AT_ONCE);
  await wakeDrains(admin);
  return { discarded, released, releasedIsPartial, pauses, lifted: found, more: false };
};
