/** `coverage` for several contexts. */
import { difference, Mutex, uniq } from 'es-toolkit';
import pMap from 'p-map';
import { someOf } from '../../../shared/abridge.ts';
import { SECOND } from '../../../shared/clock.ts';
import type { Config } from '../../../shared/config/schema.ts';
import { InputError, OperationError } from '../../../shared/errors.ts';
import { connectCluster } from '../../../shared/kubernetes/client.ts';
import { ClusterError } from '../../../shared/kubernetes/errors.ts';
import { kubeconfigAccess } from '../../../shared/kubernetes/kubeconfig.ts';
import type { ClusterAccess } from '../../../shared/model/connection.ts';
import { print, printJson, warn } from '../../output.ts';
import { startProgress } from '../../progress.ts';
import type { NamedContext } from './contexts.ts';
import { type Findings, findingsOf, type Options } from './findings.ts';
import { type Fleet, fleetOf, type Outline, outlineOf, type UnreadContext } from './fleet.ts';
import { type NextSteps, nextStepsFor } from './next-steps.ts';
import { surveyCluster } from './scan.ts';
import { failuresOf, formatDetails, formatFleet } from './text/fleet.ts';
import { SHOWN } from './text/words.ts';
import { printWarnings, warningsOn } from './warnings.ts';

/** Only these clusters' objects are in memory at a time. */
export const CONTEXTS_AT_ONCE = 4;

interface Reading<Details> extends Outline {
  readonly warnings: readonly string[];
  readonly details: Details;
}

export async function coverManyClusters(
  contexts: readonly NamedContext[],
  options: Options,
  config: Config,
): Promise<void> {
  warnOfUnusedKeys(config, contexts);
  const fleet = await (options.json ? reportAsJson : reportAsText)(contexts, options, config);
  for (const { context, warnings } of fleet.clusters) printWarnings(warnings, options, `${context}: `);
  const failures = failuresOf(fleet);
  if (failures.length > 0) throw new OperationError(failures.join('; '));
}

function warnOfUnusedKeys({ providerConfigs }: Config, contexts: readonly NamedContext[]): void {
  const inKeys = uniq(Object.keys(providerConfigs).flatMap((key) => key.split(':').slice(0, -1)));
  const unused = difference(
    inKeys,
    contexts.map(({ name }) => name),
  );
  if (unused.length > 0)
    warn(
      `the keys of providerConfigs for ${someOf(unused, SHOWN.names)} are left out; give --cluster NAME=CONTEXT for any that is among these contexts`,
    );
}

async function reportAsText(contexts: readonly NamedContext[], options: Options, config: Config) {
  const fleet = await readFleet(contexts, options, config, formatDetails);
  await print(formatFleet(fleet));
  return fleet;
}

/** Each cluster's `report` is what `--json` prints for its context and name alone. */
async function reportAsJson(contexts: readonly NamedContext[], options: Options, config: Config) {
  const fleet = await readFleet(contexts, options, config, (report, { connect }) => ({
    connectCommand: report.plan?.some(({ action }) => action === 'manage-polls') ? connect : undefined,
    report,
  }));
  const clusters = fleet.clusters.map(({ context, name, otherContexts, details }) => ({
    context,
    name,
    otherContexts,
    ...details,
  }));
  await printJson({ version: 1, targetPollSeconds: options.targetPoll / SECOND, ...fleet, clusters });
  return fleet;
}

/** `keep` picks what is to be printed of a cluster. The rest is let go before the next cluster is read. */
async function readFleet<Details>(
  contexts: readonly NamedContext[],
  options: Options,
  config: Config,
  keep: (findings: Findings, steps: NextSteps) => Details,
): Promise<Fleet<Reading<Details>>> {
  const { kubeconfig, poll, forwarded } = options;
  const progress = startProgress();
  const logins = new Mutex();
  let done = 0;

  /** A credential plugin may ask at the terminal or listen on a fixed port, so only one runs at a time. */
  async function logIn(context: string): Promise<ClusterAccess> {
    const access = kubeconfigAccess({ file: kubeconfig, context });
    await logins.acquire();
    await access.credentials().finally(() => logins.release());
    return access;
  }

  async function read(named: NamedContext): Promise<Reading<Details>> {
    const { context, name: cluster } = named;
    const warnings: string[] = [];
    const client = connectCluster(await logIn(context));
    const surveyed = await surveyCluster(
      client.api(),
      { config, cluster, poll, forwarded, warn: (warning) => warnings.push(warning) },
      (status) => progress.update(`${done} of ${contexts.length} contexts; ${context}: ${status}`),
    ).finally(client.close);
    const findings = findingsOf(surveyed.kinds, options, config);
    return {
      ...outlineOf(named, surveyed, findings, options, config),
      warnings: [...warningsOn(surveyed.kinds, findings, options), ...warnings],
      details: keep(findings, nextStepsFor({ ...options, cluster }, named)),
    };
  }

  async function tryToRead(named: NamedContext): Promise<Reading<Details> | UnreadContext> {
    try {
      return await read(named);
    } catch (error) {
      // An InputError here is a context that cannot be used as the kubeconfig has it.
      if (!(error instanceof ClusterError || error instanceof InputError)) throw error;
      return { context: named.context, error: error.message };
    } finally {
      done++;
    }
  }

  const readings = await pMap(contexts, tryToRead, { concurrency: CONTEXTS_AT_ONCE }).finally(progress.done);
  return fleetOf(readings, options, config);
}
