import { memoize, uniqBy } from 'es-toolkit';
import pMap from 'p-map';
import { serviceOfGroup } from '../../shared/clouds/index.ts';
import { hashOf } from '../../shared/digest.ts';
import { callerOf } from '../../shared/model/caller.ts';
import type { Change } from '../../shared/model/event.ts';
import type { Hit } from '../../shared/model/hit.ts';
import { isSideEffectKey, type ScopedKey, sameResource, serviceOf } from '../../shared/model/key.ts';
import { groupOf, targetId } from '../../shared/model/target.ts';
import { routesFrom } from '../../shared/table/routes.ts';
import type { Table } from '../../shared/table/table.ts';
import type { Strays } from './strays.ts';

const LOOKUPS_AT_ONCE = 16;

const digest = (text: string): string => hashOf(text, 11);

export type Lookup = (change: Change) => Promise<Hit[]>;

/** Finds the targets of changes. Make one for each batch: it looks a key up once, however many events name it. */
export function createLookup(table: Table, signal: AbortSignal, strays: Pick<Strays, 'note'>): Lookup {
  const routesOf = memoize((key: string) => routesFrom(table, key));

  return async (change) => {
    const { keys, account, id, action, time, principal, feed, urgent, inHistory, recovered } = change;
    const strayKeys: ScopedKey[] = [];
    const found = await pMap(
      keys,
      async (key) => {
        const routes = await routesOf(key.key);
        const same = routes.filter((route) => sameResource(key, route));
        if (routes.length > 0 && same.length === 0 && !isSideEffectKey(key)) strayKeys.push(key);
        return same.map((route) => ({ key, route }));
      },
      { concurrency: LOOKUPS_AT_ONCE, signal },
    );
    strays.note({ action }, strayKeys);
    // Of two routes to one object the manual one wins, since it reaches the object even if it was just recreated.
    const manualFirst = found.flat().sort((a, b) => Number(!b.route.target.uid) - Number(!a.route.target.uid));
    const reached = uniqBy(manualFirst, ({ route }) => targetId(route.target));
    // A service's own events name no principal, so each type of them counts as a caller.
    const caller = digest(principal ?? action);
    return reached.map(({ key, route }) => ({
      change: { id, action, time, ...callerOf(change), feed, urgent, inHistory, recovered },
      target: route.target,
      via: digest(caller + key.key),
      class: urgent ? 'urgent' : 'normal',
      service: serviceOf(key.key),
      account: route.account ?? key.account ?? account,
      caller,
      ...(isSideEffectKey(key) && {
        sideEffect: true,
        class: 'bulk',
        // A bucket policy that a role's deletion wakes is read from S3, and so spends that budget.
        service: serviceOfGroup(groupOf(route.target)) ?? serviceOf(key.key),
      }),
    }));
  };
}
