/** What a cluster's admission policies and webhooks do to a nudge, and to a change that is no nudge. All are dry runs. */
import pMap from 'p-map';
import type { Check } from '../../../shared/admin/views.ts';
import { SECOND } from '../../../shared/clock.ts';
import { profileFor } from '../../../shared/controllers/profiles.ts';
import { ClusterError, isFault, orFault } from '../../../shared/kubernetes/errors.ts';
import { objectPath } from '../../../shared/kubernetes/paths.ts';
import { kindId, type Target } from '../../../shared/model/target.ts';
import type { Cluster } from '../../../shared/table/control.ts';
import { type Admin, AT_ONCE, apiOf } from '../context.ts';
import { passed, skipped, someOf } from './checks.ts';
import { applyManifests, checkAgain } from './fixes.ts';

const STAGE = 'admission';
const PROBE = 'kubenudge.io/doctor-probe';

/** A nudge that is admitted later than this still arrives, but a backlog of them drains slowly. */
const SLOW = 3 * SECOND;

/** What can be wrong, the worst first. The text is followed by the kinds that it holds for. */
const problemsIn = (admin: Admin, cluster: Cluster) =>
  [
    {
      name: 'refused',
      result: 'failed',
      text: 'a nudge is refused for',
      fix: `if the policy is kubenudge's, it lacks an annotation: ${applyManifests(admin, cluster)}; if not, exempt kubenudge from it`,
    },
    {
      name: 'broken',
      result: 'failed',
      text: 'a nudge fails for',
      fix: 'look for an admission webhook that is down or too slow, and mend it or exempt kubenudge from it',
    },
    {
      name: 'unguarded',
      result: 'failed',
      text: 'nothing stops kubenudge from changing more than its annotation on',
      fix: `${applyManifests(admin, cluster)}; its policy needs Kubernetes 1.30`,
    },
    {
      name: 'slow',
      result: 'warning',
      text: 'a nudge is slow to be admitted for',
      fix: 'look for a slow admission webhook, and exempt kubenudge from it',
    },
    {
      name: 'unchecked',
      result: 'warning',
      text: 'could not be checked for',
      fix: checkAgain(admin, cluster),
    },
  ] as const;

interface Finding {
  readonly problem: ReturnType<typeof problemsIn>[number]['name'];
  readonly target: Target;
  readonly detail?: string;
}

async function tryPatches(admin: Admin, cluster: Cluster, target: Target): Promise<Finding[]> {
  const { clock, config, pool, deadline, softDeadline } = admin;
  const found = (problem: Finding['problem'], detail?: string): Finding[] => [{ problem, target, detail }];
  if (softDeadline.aborted) return found('unchecked', 'time ran out');
  const api = apiOf(admin, cluster);
  const live = await orFault(api.get(target));
  if (live instanceof ClusterError) return found('unchecked', live.message);

  // Without preconditions, since a conflict with a busy controller would say nothing about admission.
  const object = { ...live, metadata: { name: live.metadata.name } };
  const { annotation } = profileFor(config, live);
  const began = clock.now();
  const nudge = await orFault(api.annotate(target, { object, annotation, value: PROBE, dryRun: true }));
  const took = clock.now() - began;
  if (nudge instanceof ClusterError) {
    if (nudge.fault === 'denied') return found('refused', nudge.message);
    return found(isFault(nudge, 'forbidden', 'gone') ? 'unchecked' : 'broken', nudge.message);
  }
  const slow = took > SLOW ? found('slow', `${Math.round(took / SECOND)} s`) : [];

  const labelled = await orFault(
    pool.client(cluster.connection).request({
      method: 'PATCH',
      path: objectPath(target),
      query: { dryRun: 'All' },
      body: { metadata: { labels: { [PROBE]: 'true' } } },
      signal: deadline.signal,
    }),
  );
  if (!(labelled instanceof ClusterError)) return [...slow, ...found('unguarded')];
  return labelled.fault === 'denied' ? slow : [...slow, ...found('unchecked', labelled.message)];
}

export async function checkAdmission(admin: Admin, cluster: Cluster, samples: readonly Target[]): Promise<Check> {
  if (samples.length === 0) return skipped(STAGE, 'there is no target that a patch can be tried on');
  const all = (await pMap(samples, (target) => tryPatches(admin, cluster, target), AT_ONCE)).flat();
  if (all.length === 0) return passed(STAGE, 'a nudge is admitted, and a change to a label is refused');

  const findings = all.filter(({ problem }) => problem !== 'unguarded' || cluster.connection.type !== 'kubeconfig');
  const problems = problemsIn(admin, cluster).flatMap(({ name, result, text, fix }) => {
    const kinds = findings
      .filter(({ problem }) => problem === name)
      .map(({ target, detail }) => (detail ? `${kindId(target)} (${detail})` : kindId(target)));
    return kinds.length > 0 ? { result, fix, detail: `${text} ${someOf(kinds)}` } : [];
  });
  const [worst] = problems;
  if (!worst) return skipped(STAGE, "a nudge is admitted, but the policy does not restrain a kubeconfig's own user");
  return { stage: STAGE, ...worst, detail: problems.map(({ detail }) => detail).join('; ') };
}
