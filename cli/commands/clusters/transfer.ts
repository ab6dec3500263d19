/** `clusters export`, and `clusters import`, which is `clusters add` and `clusters remove` for a whole file. */
import { isEqual, union } from 'es-toolkit';
import pMap from 'p-map';
import type { InputOf } from '../../../shared/admin/operations.ts';
import type { ClusterView } from '../../../shared/admin/views.ts';
import { InputError, OperationError, parseInput } from '../../../shared/errors.ts';
import { clusterName } from '../../../shared/fields.ts';
import { type Call, connect } from '../../admin/client.ts';
import { describeConnection, show } from '../../admin/format.ts';
import type { AdminOptions } from '../../admin/options.ts';
import { nameOf, readText } from '../../input/text.ts';
import { counted, note, paint, plain, warn } from '../../output.ts';
import { startProgress } from '../../progress.ts';
import { documentOf, entryOf, formatClustersFile, parseClustersFile, type Registration } from './file.ts';

interface ImportOptions extends AdminOptions {
  readonly dryRun?: boolean;
  readonly prune?: boolean;
  readonly cluster?: string;
}

/** A cluster of the file that is new, or differs from what is registered. */
interface Update {
  readonly from?: ClusterView;
  readonly to: Registration;
}

interface Removals {
  readonly removed: ClusterView[];
  readonly refusals: string[];
}

export async function exportClusters(options: AdminOptions): Promise<void> {
  const { clusters } = await connect(options)('clusters.list', {});
  await show(options, documentOf(clusters), () => formatClustersFile(clusters));
}

export async function removeCluster(call: Call, name: string, leavePolls?: boolean): Promise<void> {
  const progress = startProgress();
  try {
    for (let continued = false; (await call('clusters.remove', { name, leavePolls, continued })).more; continued = true)
      progress.update(`still clearing the routes of ${name}`);
  } finally {
    progress.done();
  }
}

/** An unchanged connection is left out, so that it is not checked and the cluster may be down. */
function requestFor({ from, to: { connection, ...rest } }: Update): InputOf<'clusters.add'> {
  const settings = { ...rest, managePolls: rest.managePolls ?? false, events: rest.events ?? false };
  if (from && describeConnection(from.connection) === describeConnection(connection)) return settings;
  return { ...settings, connection, roleArn: connection.type === 'eks' ? (connection.roleArn ?? null) : undefined };
}

const aboutCluster = (name: string, { message }: Error): string =>
  message.startsWith(`${name} `) ? message : `${name}: ${message}`;

/** Returns the warnings of a dry run of every update, or throws with all that are refused. */
async function check(call: Call, updates: readonly Update[], origin: string): Promise<string[]> {
  const refusals: Error[] = [];
  const problems: string[] = [];
  async function checkOne(update: Update): Promise<string[]> {
    try {
      return (await call('clusters.add', { ...requestFor(update), dryRun: true })).warnings;
    } catch (error) {
      if (!(error instanceof InputError || error instanceof OperationError)) throw error;
      refusals.push(error);
      problems.push(aboutCluster(update.to.name, error));
      return [];
    }
  }
  const warnings = await pMap(updates, checkOne, { concurrency: 4 });
  if (refusals.length === 0) return warnings.flat();
  const Refusal = refusals.some((error) => error instanceof InputError) ? InputError : OperationError;
  throw new Refusal([`${origin} cannot be applied, so nothing was changed:`, ...problems.sort()].join('\n  '));
}

/** A cluster that still has long polls is refused, which must not keep the others from being removed. */
async function removeAll(call: Call, clusters: readonly ClusterView[]): Promise<Removals> {
  const removals: Removals = { removed: [], refusals: [] };
  for (const cluster of clusters) {
    try {
      await removeCluster(call, cluster.name);
      removals.removed.push(cluster);
    } catch (error) {
      if (!(error instanceof OperationError)) throw error;
      removals.refusals.push(aboutCluster(cluster.name, error));
    }
  }
  return removals;
}

function describeUpdate({ from, to }: Update): string {
  if (!from) {
    const traits = [
      describeConnection(to.connection),
      to.shadow && 'shadow',
      to.managePolls && 'manages polls',
      to.events && 'records events',
    ];
    return paint.green(plain(`+ ${to.name}: ${traits.filter(Boolean).join(', ')}`));
  }
  const fieldsOf = (cluster: Registration): Map<string, unknown> =>
    new Map(
      Object.entries({
        ...entryOf(cluster),
        managePolls: cluster.managePolls === true,
        events: cluster.events === true,
      }),
    );
  const [before, after] = [fieldsOf(from), fieldsOf(to)];
  const shown = (value: unknown): string => String(value ?? '') || 'none';
  const fields = union([...before.keys()], [...after.keys()])
    .filter((field) => !isEqual(before.get(field), after.get(field)))
    .map((field) => `${field} ${shown(before.get(field))} -> ${shown(after.get(field))}`);
  return paint.yellow(plain(`~ ${to.name}: ${fields.join('; ')}`));
}

const describeRemoval = ({ name, discoveredRoutes, manualRoutes }: ClusterView): string =>
  paint.red(`- ${name}, with ${discoveredRoutes} discovered and ${manualRoutes} manual routes`);

export async function importClusters(file: string, options: ImportOptions): Promise<void> {
  const { dryRun = false, prune = false } = options;
  const only = options.cluster === undefined ? undefined : parseInput(clusterName, options.cluster, '--cluster');
  const chosen = ({ name }: Registration): boolean => name === (only ?? name);
  const wanted = parseClustersFile(await readText(file), nameOf(file)).filter(chosen);
  const call = connect(options);
  const stored = (await call('clusters.list', {})).clusters.filter(chosen);
  if (only !== undefined && wanted.length + stored.length === 0)
    throw new InputError(`${only} is neither registered nor in ${nameOf(file)}`);

  const updates = wanted
    .map((to): Update => ({ from: stored.find(({ name }) => name === to.name), to }))
    .filter(({ from, to }) => !from || !isEqual(entryOf(from), entryOf(to)));
  const extra = stored.filter(({ name }) => !wanted.some((cluster) => cluster.name === name));
  const unwanted = prune ? extra : [];
  const warnings = await check(call, updates, nameOf(file));
  for (const warning of warnings) warn(warning);
  if (!dryRun) for (const update of updates) await call('clusters.add', requestFor(update));
  const { removed, refusals } = dryRun ? { removed: unwanted, refusals: [] } : await removeAll(call, unwanted);

  const added = updates.filter(({ from }) => !from).map(({ to }) => entryOf(to));
  const changed = updates.flatMap(({ from, to }) => (from ? { from: entryOf(from), to: entryOf(to) } : []));
  const [unchanged, kept] = [wanted.length - updates.length, extra.length - unwanted.length];
  const summary = `${added.length} added, ${changed.length} changed, ${removed.length} removed, ${unchanged} unchanged`;
  await show(options, { dryRun, added, changed, removed: removed.map(entryOf), unchanged, kept, warnings }, () =>
    [
      ...updates.map(describeUpdate),
      ...removed.map(describeRemoval),
      dryRun ? `${summary} (dry run: nothing was written)` : summary,
    ].join('\n'),
  );
  if (kept > 0) note(`kept ${counted(kept, 'cluster')} that the file does not have; --prune removes such clusters`);
  if (refusals.length > 0) {
    const advice = 'the rest of the file was applied. Import it again, or use `kubenudge clusters remove`, for these:';
    throw new OperationError([advice, ...refusals].join('\n  '));
  }
}
