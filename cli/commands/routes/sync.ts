import pMap from 'p-map';
import type { SyncView } from '../../../shared/admin/views.ts';
import { OperationError } from '../../../shared/errors.ts';
import { type Call, connect, poll } from '../../admin/client.ts';
import { bad, doubtful, good, show } from '../../admin/format.ts';
import type { AdminOptions } from '../../admin/options.ts';
import { note, tableOf } from '../../output.ts';
import { startProgress } from '../../progress.ts';

/** The sync is requested again at every fourth check, since `discover` drops a request while another sync runs. */
const ASK_EVERY = 4;

interface Options extends AdminOptions {
  readonly cluster?: string;
  readonly rebuild?: boolean;
  readonly timeout: number;
}

/** Waits for a sync that begins after this call. One that outlasts the timeout is given as `running`. */
export async function syncOne(
  call: Call,
  cluster: string,
  options: Pick<Options, 'rebuild' | 'timeout'>,
  onProgress: (view: SyncView) => void,
): Promise<SyncView> {
  const { rebuild, timeout } = options;
  const { since } = await poll(
    () => call('sync.start', { cluster, rebuild }),
    (started) => started.since !== undefined,
    timeout,
  );
  if (since === undefined) throw new OperationError(`an earlier sync of ${cluster} is still under way; try again`);
  const look = async (round: number): Promise<SyncView> => {
    const view = await call('sync.progress', { cluster, since, askAgain: (round + 1) % ASK_EVERY === 0 });
    onProgress(view);
    return view;
  };
  return poll(look, ({ state }) => state !== 'running', timeout);
}

const STATES = { synced: good('synced'), failed: bad('failed'), running: doubtful('running') };

export async function syncRoutes(options: Options): Promise<void> {
  const call = connect(options);
  const names = options.cluster
    ? [options.cluster]
    : (await call('clusters.list', {})).clusters.map(({ name }) => name);
  if (names.length === 0) throw new OperationError('no cluster is registered; add one with `kubenudge clusters add`');

  const progress = startProgress();
  const running = new Map<string, string>();
  function onProgress({ cluster, state, listedKinds, kinds, routes }: SyncView): void {
    if (state === 'running') running.set(cluster, `${cluster}: ${listedKinds}/${kinds} kinds, ${routes} routes`);
    else running.delete(cluster);
    if (running.size > 0) progress.update(`syncing ${[...running.values()].join('; ')}`);
  }
  const clusters = await pMap(names, (name) => syncOne(call, name, options, onProgress), { concurrency: 8 }).finally(
    progress.done,
  );

  await show(options, clusters, () =>
    tableOf(
      ['CLUSTER', 'STATE', 'KINDS', 'OBJECTS', 'ROUTES'],
      clusters.map(({ cluster, state, kinds, objects, routes }) => [cluster, STATES[state], kinds, objects, routes]),
    ),
  );
  const unsynced = clusters.filter(({ state }) => state !== 'synced');
  for (const { cluster, state, error, failingKinds } of unsynced) {
    if (state === 'running')
      note(`${cluster}: still running after --timeout, and will go on; see \`kubenudge status\``);
    if (error) note(`${cluster}: ${error}`);
    for (const failing of failingKinds) note(`${cluster}: ${failing.kind}: ${failing.error}`);
  }
  if (unsynced.length > 0) throw new OperationError(`not synced: ${unsynced.map(({ cluster }) => cluster).join(', ')}`);
}
