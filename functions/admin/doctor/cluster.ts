import { partition, uniqBy } from 'es-toolkit';
import pMap from 'p-map';
import { inlineCommand } from '../../../shared/admin/commands.ts';
import type { Check } from '../../../shared/admin/views.ts';
import { collect } from '../../../shared/collections.ts';
import { profileFor } from '../../../shared/controllers/profiles.ts';
import { isFault } from '../../../shared/kubernetes/errors.ts';
import { groupOf, kindId, type Target, targetId } from '../../../shared/model/target.ts';
import { readAnswers, silencesOf } from '../../../shared/table/answers.ts';
import type { Cluster } from '../../../shared/table/control.ts';
import { entriesOf } from '../../../shared/table/inventory.ts';
import { manualRoutesOf } from '../../../shared/table/manual.ts';
import { type KindSync, mayHaveObjects, readKindSyncs } from '../../../shared/table/syncs.ts';
import { type Admin, AT_ONCE, apiOf, clusterNamed, isWorker, NO_CLUSTERS, type Operation } from '../context.ts';
import { failingKindsOf, sumOf } from '../lookup/kinds.ts';
import { syncProblem } from '../lookup/reasons.ts';
import { ACCESS_STAGES, checkConnectivity, checkRights } from './access.ts';
import { checkAdmission } from './admission.ts';
import { failed, passed, skipped, someOf, warning } from './checks.ts';
import { applyManifests } from './fixes.ts';
import { checkGuard } from './guard.ts';
import { checkNudgeFunction } from './nudge-function.ts';
import { checkPollPolicy } from './poll-policy.ts';
import { checkProviderConfigs } from './providers.ts';
import { checkStrays } from './strays.ts';

export const diagnoseCluster: Operation<'doctor.cluster'> = async (admin, { cluster: name }) => {
  const cluster = clusterNamed(admin, name);
  const syncs = await readKindSyncs(admin.table, name);
  const samples = await samplesOf(admin, name, syncs);
  const live = await checkLive(admin, cluster, samples);
  const isReachable = live.some(({ stage, result }) => stage === 'rbac' && result !== 'skipped');
  const checks = [
    ...live,
    await checkDiscovery(admin, cluster, syncs),
    ...(await checkGuard(admin, cluster)),
    ...(await checkProviderConfigs(admin, cluster, isReachable)),
    ...(await checkStrays(admin, name)),
    await checkGate(admin, cluster, samples),
  ];
  // Where polls are not managed, their policy is of interest only if something is wrong with it.
  const shown = checks.filter(({ stage, fix }) => stage !== 'poll-policy' || cluster.managePolls || fix);
  return { checks: shown.map((check) => ({ ...check, cluster: name })) };
};

const syncCommand = (admin: Admin, { name }: Cluster): string =>
  inlineCommand(admin, 'routes', 'sync', '--cluster', name);

/** One target of each kind and version that has routes. */
async function samplesOf({ table }: Admin, cluster: string, syncs: readonly KindSync[]): Promise<Target[]> {
  async function firstOf({ kind }: KindSync): Promise<Target[]> {
    for await (const { target, keys } of entriesOf(table, cluster, kindId(kind))) if (keys.length > 0) return [target];
    return [];
  }
  const discovered = await pMap(syncs.filter(mayHaveObjects), firstOf, AT_ONCE);
  const manual = await collect(manualRoutesOf(table, cluster));
  return uniqBy(
    [...discovered.flat(), ...manual.map(({ target }) => target)],
    (target) => `${target.apiVersion} ${target.kind}`,
  );
}

async function checkLive(admin: Admin, cluster: Cluster, samples: readonly Target[]): Promise<Check[]> {
  const skip = (stages: readonly string[], why: string): Check[] =>
    [...stages, 'rbac', 'admission', 'poll-policy', 'nudge-function'].map((stage) => skipped(stage, why));
  if (isWorker(cluster)) return skip(ACCESS_STAGES, 'the cluster runs a worker, and cannot be called from the stack');
  if (admin.right === 'reader') return skip(ACCESS_STAGES, NO_CLUSTERS);
  const { checks, kinds } = await checkConnectivity(admin, cluster);
  if (!kinds) return [...checks, ...skip([], 'an earlier stage failed')];
  const { served, problems } = await checkVersions(admin, cluster, samples);
  const { check, granted } = await checkRights(admin, cluster, kinds, served);
  const admission = await checkAdmission(admin, cluster, served);
  const polls = await checkPollPolicy(admin, cluster, served);
  return [...checks, ...problems, check, admission, polls, await checkNudgeFunction(admin, cluster, granted, served)];
}

/** Finds the routes whose version the cluster no longer serves, and gives one sample of each kind at a version that it does. */
async function checkVersions(admin: Admin, cluster: Cluster, samples: readonly Target[]) {
  const api = apiOf(admin, cluster);
  // Any other fault comes up again in the checks that follow, which report it.
  const isUnserved = (target: Target): Promise<boolean> =>
    api.get(target).then(
      () => false,
      (error: unknown) => isFault(error, 'not-served') && error.fromApiServer,
    );
  const unserved = (
    await pMap(samples, async (target) => ((await isUnserved(target)) ? [target] : []), AT_ONCE)
  ).flat();
  const ids = new Set(unserved.map(kindId));
  const kinds = ids.size > 0 ? await api.kinds((kind) => ids.has(kindId(kind))) : [];
  const versions = new Map(kinds.map((kind) => [kindId(kind), kind.apiVersion]));
  const served = samples.flatMap((target) => {
    const apiVersion = unserved.includes(target) ? versions.get(kindId(target)) : target.apiVersion;
    return apiVersion ? { ...target, apiVersion } : [];
  });

  const [moved, uninstalled] = partition(unserved, (target) => versions.has(kindId(target)));
  const listRoutes = inlineCommand(admin, 'routes', 'list', '--cluster', cluster.name);
  const problems: Check[] = [];
  if (uninstalled.length > 0) {
    const detail = `routes lead to ${someOf(uninstalled.map(kindId))}, which the cluster does not serve`;
    problems.push(failed('versions', detail, `install the kind again, or remove the routes that ${listRoutes} shows`));
  }
  if (moved.length > 0) {
    const names = moved.map((target) => `${target.kind} ${target.apiVersion} (now ${versions.get(kindId(target))})`);
    const fix = `run ${syncCommand(admin, cluster)}, and add each manual route again that ${listRoutes} shows`;
    problems.push(warning('versions', `routes name a version that is no longer served: ${someOf(names)}`, fix));
  }
  return { served: uniqBy(served, kindId), problems };
}

async function checkDiscovery(admin: Admin, cluster: Cluster, syncs: readonly KindSync[]): Promise<Check> {
  const problem = await syncProblem(admin, cluster);
  if (!problem) return passed('discovery', `objects: ${sumOf(syncs, 'objects')}, routes: ${sumOf(syncs, 'routes')}`);
  const kinds = failingKindsOf(syncs).map(({ kind, error }) => `${kind} (${error})`);
  const fix = isWorker(cluster)
    ? `read the log of the cluster's worker; to install it at the stack's version, ${applyManifests(admin, cluster)}`
    : `mend the cause, then run ${syncCommand(admin, cluster)}`;
  return failed('discovery', kinds.length > 0 ? `${problem}: ${someOf(kinds)}` : problem, fix);
}

/** Nothing that we may read shows a feature gate, so the evidence is whether the controllers answer nudges. */
async function checkGate(admin: Admin, cluster: Cluster, samples: readonly Target[]): Promise<Check> {
  const { config, table } = admin;
  const stage = 'ack-gate';
  const gated = samples.flatMap((target) => {
    const { gate } = profileFor(config, target);
    return gate ? { group: groupOf(target), gate, target } : [];
  });
  const gate = gated[0]?.gate;
  if (!gate) return skipped(stage, 'no ACK object has a route');
  const groups = [...new Set(gated.map(({ group }) => group))];
  const answers = new Map((await readAnswers(table, cluster.name)).map((each) => [each.group, each]));
  const tryOne = ([group]: readonly string[]): string => {
    const sample = gated.filter((each) => each.group === group).slice(0, 1);
    return inlineCommand(admin, 'nudge', ...sample.map(({ target }) => targetId(target)), '--wait');
  };

  const silent = groups.filter((group) => silencesOf(answers.get(group)) > 0);
  if (silent.length > 0) {
    const owed = Math.max(...silent.map((group) => silencesOf(answers.get(group))));
    const fix = `run the controller (ACK runtime v0.62 or later) with the Helm value featureGates.${gate}=true, then run ${tryOne(silent)}${owed > 1 ? `, ${owed} times` : ''}`;
    return failed(stage, `nudges went unanswered in ${someOf(silent)}`, fix);
  }
  const unproven = groups.filter((group) => answers.get(group)?.silences === undefined);
  if (unproven.length === 0) return passed(stage, `nudges are answered in ${someOf(groups)}`);
  return skipped(stage, `no nudge has shown it yet in ${someOf(unproven)}; ${tryOne(unproven)} tries one`);
}
