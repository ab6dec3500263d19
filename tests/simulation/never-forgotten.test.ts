/** An entry, a kind, a cluster or the table goes away or changes while objects have long polls. */
import { describe, expect, test } from 'vitest';
import { MINUTE } from '../../shared/clock.ts';
import { ClusterError } from '../../shared/kubernetes/errors.ts';
import { deletePause, putCluster, putPause, readControl } from '../../shared/table/control.ts';
import { readReviews } from '../../shared/table/polls.ts';
import { readClusterSync, readKindSyncs } from '../../shared/table/syncs.ts';
import { ACCOUNT } from '../fixtures/events/builders.ts';
import { run } from './scenarios/feeds.ts';
import { Stage } from './scenarios/stage.ts';
import { deployment } from './world/stack.ts';
import { World } from './world/world.ts';

const settings = (more = {}) => deployment({ polls: { after: '3m' }, ...more });
const THEIRS = { value: '11h0m0s582ns', by: 'kubenudge' };
const PAUSE = { scope: { cluster: 'east' }, addedBy: 'operator', addedAt: 0 };

/** Each setting leaves out the covered object. */
const EXCLUSIONS = [
  { setting: 'exclude.kinds', more: { exclude: { kinds: ['Queue.*'] } } },
  { setting: 'exclude.namespaces', more: { exclude: { namespaces: ['apps'] } } },
  { setting: 'exclude.accounts', more: { exclude: { accounts: [ACCOUNT] } } },
  { setting: 'accounts', more: { accounts: ['444455556666'] } },
];

describe.for([{ worker: false }, { worker: true }])('with worker: $worker', ({ worker }) => {
  /** One covered object in a managed cluster. It has its long poll within 15 minutes. */
  async function start({ state = {}, more = {} } = {}) {
    const stage = new Stage(new World(1));
    const { world, stack } = stage;
    stack.deploy(settings(more));
    const cluster = stage.cluster('east', { worker });
    const object = stage.object(cluster, 'queue', { ready: { status: true, since: 0 }, ...state });
    object.target.namespace = 'apps';
    // This one keeps the cluster's syncs good while the other's kind fails.
    stage.object(cluster, 'securityGroup');
    await stage.managePolls(cluster, true);
    const { table } = stack.operator;
    const begun = world.now;

    /** Plays `minutes`, with each action at the minute that is its key, and gives what the actions returned. */
    async function play(minutes, actions) {
      const results = {};
      for (const [minute, action] of Object.entries(actions))
        world.after(minute * MINUTE, async () => {
          results[minute] = await action();
        });
      run(stage, minutes * MINUTE);
      await world.settle();
      return results;
    }
    return {
      stage,
      cluster,
      object,
      table,
      play,
      isLong: () => object.state.poll !== undefined,
      countedLong: async () => (await readReviews(table, 'east')).reduce((sum, { counts }) => sum + counts.long, 0),
      wokenBetween: (from, until) =>
        object.patches.some(
          ({ startedAt }) => startedAt >= begun + from * MINUTE && startedAt < begun + until * MINUTE,
        ),
      change: () => void stage.change(object.state.resource),
      deploy: (other) => stack.deploy(settings(other)),
    };
  }

  test.for(EXCLUSIONS)(
    'a long poll that is paused when $setting leaves it out is taken back on resuming',
    async (each) => {
      const { table, play, deploy, isLong, countedLong } = await start();
      const seen = await play(150, {
        15: () => putPause(table, PAUSE),
        16: () => deploy(each.more),
        135: async () => [isLong(), await countedLong()],
        136: () => deletePause(table, PAUSE.scope),
        140: isLong,
      });
      expect([seen[135], seen[140]]).toEqual([[true, 1], false]);
    },
  );

  test('an excluded kind is forgotten once its last long poll is gone, and its cluster stays in sync meanwhile', async () => {
    const { stage, table, play, deploy } = await start();
    const kinds = async () => (await readKindSyncs(table, 'east')).map(({ kind }) => kind.kind);
    const seen = await play(45, {
      15: () => putPause(table, { ...PAUSE, until: stage.world.now + 20 * MINUTE }),
      16: () => deploy(EXCLUSIONS[0].more),
      30: async () => [await kinds(), stage.world.now - (await readClusterSync(table, 'east')).syncedAt < 3 * MINUTE],
      44: kinds,
    });
    expect([seen[30], seen[44]]).toEqual([[['Queue', 'SecurityGroup'], true], ['SecurityGroup']]);
  });

  test('an excluded kind that may not be listed for a while, and is then served at a new version, loses its long polls', async () => {
    const { stage, cluster, play, deploy, isLong, countedLong } = await start();
    const seen = await play(60, {
      15: () => {
        stage.outage(cluster, { fault: 'forbidden', type: 'queue' }, 20 * MINUTE);
        deploy(EXCLUSIONS[0].more);
      },
      30: countedLong,
      31: () => cluster.upgrade(),
    });
    expect([seen[30], isLong(), await countedLong()]).toEqual([1, false, 0]);
  });

  test.for(EXCLUSIONS)('a change that came while $setting left a long poll out is made up for', async (each) => {
    const { table, play, deploy, change, wokenBetween } = await start();
    await play(35, {
      15: () => putPause(table, PAUSE),
      16: () => deploy(each.more),
      21: change,
      23: () => deploy(),
      28: () => deletePause(table, PAUSE.scope),
    });
    expect(wokenBetween(28, 32)).toBe(true);
  });

  test('a cluster whose discovery has failed for two hours has its long polls withdrawn', async () => {
    const { stage, cluster, table, play } = await start();
    const withdrawing = async () =>
      (await readReviews(table, 'east')).find(({ counts }) => counts.long)?.counts.withdrawing;
    const seen = await play(145, {
      15: () => stage.outage(cluster, { fault: 'unauthenticated' }, 127 * MINUTE),
      140: withdrawing,
    });
    expect(seen[140]).toBe(1);
  });

  test('a grant that lands unseen, since its kind can no longer be listed, is withdrawn', async () => {
    const { cluster, object, play, isLong } = await start();
    const { api } = cluster;
    cluster.api = (...args) => {
      const reached = api.apply(cluster, args);
      const unlessGranted = (verb) => (kind, from) =>
        object.patches.length > 0 && kind.kind === 'Queue'
          ? Promise.reject(new ClusterError('forbidden', 'simulated'))
          : reached[verb](kind, from);
      return { ...reached, list: unlessGranted('list'), watch: unlessGranted('watch') };
    };
    const seen = await play(140, { 15: isLong });
    expect([seen[15], isLong()]).toEqual([true, false]);
  });

  test('a change that came while the table was wiped is made up for once the cluster is imported again', async () => {
    const { stage, table, play, change, wokenBetween } = await start();
    const registered = (await readControl(table)).clusters.get('east');
    await play(45, { 15: () => stage.stack.partitions.clear(), 17: change, 30: () => putCluster(table, registered) });
    expect(wokenBetween(30, 35)).toBe(true);
  });

  test('a table that is restored from before a grant finds the long poll again, and makes up for the time between', async () => {
    const { stage, object, table, play, change, wokenBetween, countedLong } = await start({
      state: { ready: { status: false, since: 0 } },
    });
    const { partitions } = stage.stack;
    let backup;
    await play(70, {
      10: () => {
        backup = structuredClone(stage.stack.items());
      },
      11: () => {
        object.update({ ready: { status: true, since: 0 } });
        change();
      },
      30: () => partitions.clear(),
      35: change,
      45: () => {
        partitions.clear();
        return table.putMany(backup);
      },
    });
    expect([wokenBetween(45, 65), await countedLong()]).toEqual([true, 1]);
  });

  test('a long poll that the stack found, and did not give, is taken back when its account is left out', async () => {
    const { stage, object, play, deploy } = await start();
    const seen = await play(35, {
      15: () => {
        object.update({ deleted: true });
      },
      17: () => stage.object(object.cluster, 'queue', { ...object.state, deleted: false }),
      25: () => deploy(EXCLUSIONS[3].more),
    });
    expect(seen[17].states[0].state.poll).toBeDefined();
    expect(seen[17].state.poll).toBeUndefined();
  });

  test('a grant that is removed before a sync sees it is asked for again within minutes', async () => {
    const { object, play, isLong } = await start();
    object.onReconcile = () => object.patches.length === 1 && object.state.poll && object.update({ poll: undefined });
    await play(30, {});
    expect([object.patches.length, isLong()]).toEqual([2, true]);
  });

  test('a withdrawal that is undone before a sync sees it is asked for again within minutes', async () => {
    const { object, play, isLong } = await start();
    await play(35, {
      15: () => {
        const { poll } = object.state;
        object.onReconcile = () => object.patches.length === 2 && !object.state.poll && object.update({ poll });
        object.update({ readsSecret: true });
      },
    });
    expect([object.patches.length, isLong()]).toEqual([3, false]);
  });

  test('a withdrawal that is refused for longer than timing.retryFor is asked for again', async () => {
    const { stage, cluster, object, play, isLong } = await start({ more: { timing: { retryFor: '10m' } } });
    await play(60, {
      15: () => {
        stage.outage(cluster, { fault: 'denied', only: 'patches' }, 30 * MINUTE);
        object.update({ readsSecret: true });
      },
    });
    expect(isLong()).toBe(false);
  });

  test('the long polls of a stack that serves an excluded namespace stay, and save this one nothing', async () => {
    const { object, table, play } = await start({ state: { poll: THEIRS }, more: EXCLUSIONS[1].more });
    await play(20, {});
    expect(object.patches).toEqual([]);
    expect((await readReviews(table, 'east'))[0].counts).toMatchObject({ long: 1, readsSaved: 0 });
  });

  test.for(EXCLUSIONS)('an object that $setting hands over to another stack is withdrawn only once', async (each) => {
    const { object, play, deploy } = await start();
    await play(45, { 15: () => deploy(each.more), 25: () => object.update({ poll: THEIRS }) });
    expect([object.patches.length, object.state.poll]).toEqual([2, THEIRS]);
  });

  test('a pause is measured for as long as it covers a long poll, and its changes follow when it lapses', async () => {
    const { stage, table, play, change, wokenBetween } = await start();
    const { world } = stage;
    const measured = () => world.history.logs.filter(({ message }) => message === 'long polls paused').length;
    const seen = await play(50, {
      12: () => putPause(table, { ...PAUSE, scope: { kind: 'SecurityGroup' } }),
      15: () => putPause(table, { ...PAUSE, until: world.now + 20 * MINUTE }).then(measured),
      20: change,
      38: measured,
    });
    expect([seen[15], measured() - seen[38]]).toEqual([0, 0]);
    expect(seen[38]).toBeGreaterThanOrEqual(18);
    expect([wokenBetween(20, 34), wokenBetween(34, 37)]).toEqual([false, true]);
  });
});
