/** Whether the stack can reach a cluster and is let in: what `doctor` checks first, and `clusters add` before saving. */

import { uniq, uniqBy } from 'es-toolkit';
import pMap from 'p-map';
import type { Check } from '../../../shared/admin/views.ts';
import { profileFor } from '../../../shared/controllers/profiles.ts';
import { withheldGroups } from '../../../shared/discovery/kinds.ts';
import { OperationError } from '../../../shared/errors.ts';
import { textAt } from '../../../shared/json.ts';
import { ClusterError, type ClusterFault } from '../../../shared/kubernetes/errors.ts';
import { collectionPath } from '../../../shared/kubernetes/paths.ts';
import { isWantedKind } from '../../../shared/matching/identify.ts';
import type { Connection } from '../../../shared/model/connection.ts';
import { groupOf, type KindRef, kindId, type ServedKind } from '../../../shared/model/target.ts';
import type { Cluster } from '../../../shared/table/control.ts';
import { type Admin, AT_ONCE, apiOf } from '../context.ts';
import { failed, passed, skipped, someOf, warning } from './checks.ts';
import { applyManifests, checkAgain, connectCommand } from './fixes.ts';

/** No object has this name. RBAC is checked before the lookup, so 404 means that a verb is allowed and 403 that it is not. */
export const PROBE_NAME = 'kubenudge-doctor-probe';

interface Stage {
  readonly stage: string;
  readonly faults: readonly ClusterFault[];
  readonly passed: string;
  /** By the type of connection, or else `other`. `connect` is the command that connects the cluster again. */
  fix(connect: string): Partial<Record<Connection['type'], string>> & { readonly other: string };
}

/** In the order in which a call passes them. */
const STAGES: readonly Stage[] = [
  {
    stage: 'credentials',
    faults: ['no-credentials'],
    passed: "the cluster's address and a credential were obtained",
    fix: () => ({
      eks: "check the ARN; a role must trust the stack's roles, and be named kubenudge-cluster-* or be in stack.clusterRoleArns",
      secret:
        'the secret must hold server, ca and token, and be named kubenudge/STAGE/* or be in stack.clusterSecretIds',
      other: 'name a context of the kubeconfig that `kubenudge local` was started with',
    }),
  },
  {
    stage: 'network',
    faults: ['unreachable', 'throttled', 'not-served', 'unexpected'],
    passed: 'the API server answers',
    fix: () => ({
      other:
        'let the functions reach the API server (stack.vpc, security groups, public access CIDRs), or run a worker',
    }),
  },
  {
    stage: 'tls',
    faults: ['untrusted'],
    passed: "the API server's certificate is trusted",
    fix: () => ({
      other: "give the cluster's own CA, and an address that its certificate names; look for a proxy in between",
    }),
  },
  {
    stage: 'identity',
    faults: ['unauthenticated', 'forbidden'],
    passed: 'the API server accepts the credential',
    fix: (connect) => ({
      eks: `run ${connect} to make the access entries; in another account, the template of the role makes its entry`,
      secret: `the token has expired or been revoked; run ${connect} to store a new one`,
      other: 'the token has expired or been revoked; renew it in the kubeconfig',
    }),
  },
];

export const ACCESS_STAGES = STAGES.map(({ stage }) => stage);

/** A check for each stage of a call, and the kinds that the settings want if the call got through. */
export async function checkConnectivity(
  admin: Admin,
  cluster: Cluster,
): Promise<{ checks: Check[]; kinds?: ServedKind[] }> {
  try {
    const kinds = await apiOf(admin, cluster).kinds((kind) => isWantedKind(admin.config, kind));
    return { kinds, checks: STAGES.map((each) => passed(each.stage, each.passed)) };
  } catch (error) {
    const at = error instanceof ClusterError ? STAGES.findIndex(({ faults }) => faults.includes(error.fault)) : -1;
    if (!(error instanceof ClusterError) || at < 0) throw error;
    const checks = STAGES.map(({ stage, fix, ...each }, index) => {
      const fixes = fix(connectCommand(admin, cluster));
      if (index === at) return failed(stage, error.message, fixes[cluster.connection.type] ?? fixes.other);
      return index < at ? passed(stage, each.passed) : skipped(stage, 'an earlier stage failed');
    });
    return { checks };
  }
}

/** Whether the API server gives this refusal only after RBAC has allowed the request. */
const passedRbac = (error: ClusterError): boolean =>
  ['gone', 'denied', 'too-old'].includes(error.fault) || (error.fault === 'not-served' && error.fromApiServer);

/** The verbs that RBAC refuses for a kind, and those that got no answer either way, with the reason. */
async function tryVerbs(admin: Admin, cluster: Cluster, kind: KindRef & { namespace?: string }, listed: boolean) {
  const api = apiOf(admin, cluster);
  const target = { ...kind, cluster: cluster.name, name: PROBE_NAME };
  const object = { ...kind, metadata: { name: PROBE_NAME } };
  const { annotation } = profileFor(admin.config, kind);
  const refused: string[] = [];
  const unanswered: string[] = [];
  async function attempt<Result>(verb: string, call: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof ClusterError) || admin.deadline.signal.aborted) throw error;
      if (error.fault === 'forbidden') refused.push(verb);
      else if (!passedRbac(error)) unanswered.push(`${verb} ${kindId(kind)} (${error.message})`);
      return undefined;
    }
  }
  await attempt('get', () => api.get(target));
  await attempt('patch', () => api.annotate(target, { object, annotation, value: PROBE_NAME, dryRun: true }));
  if (listed) {
    const request = { path: collectionPath(kind), query: { limit: '1' }, signal: admin.deadline.signal };
    const page = await attempt('list', () => admin.pool.client(cluster.connection).request(request));
    const resourceVersion = textAt(page, 'metadata.resourceVersion');
    if (resourceVersion) await attempt('watch', () => api.watch(kind, resourceVersion));
  }
  return { kind, refused, unanswered };
}

/** Tries each verb on `inUse` and on one kind of every other group, since rights are granted by group. */
export async function checkRights(
  admin: Admin,
  cluster: Cluster,
  served: readonly ServedKind[],
  inUse: readonly (KindRef & { namespace?: string })[] = [],
): Promise<{ check: Check; usable: number; granted: ServedKind[] }> {
  const withheld = await withheldGroups(apiOf(admin, cluster), admin.config, served);
  const granted = served.filter((kind) => !withheld.has(groupOf(kind)));
  const samples = uniqBy(granted, groupOf).map((kind) => ({
    ...kind,
    ...(kind.namespaced && { namespace: 'default' }),
  }));
  const kinds = uniqBy([...inUse, ...samples], kindId);
  if (kinds.length === 0) {
    const fix = 'install a provider or an ACK controller, or add manual routes';
    return { check: warning('rbac', 'the cluster serves no Crossplane or ACK kind', fix), usable: 0, granted };
  }
  const listed = new Set(served.map(kindId));
  const results = await pMap(kinds, (kind) => tryVerbs(admin, cluster, kind, listed.has(kindId(kind))), AT_ONCE);
  const refusals = results.flatMap(({ kind, refused }) =>
    refused.length > 0 ? `${refused.join(', ')} ${kindId(kind)}` : [],
  );
  const unanswered = results.flatMap((result) => result.unanswered);
  const usable = kinds.length - refusals.length;
  if (refusals.length > 0) {
    // `connect` finds the groups of the kinds that discovery lists. Those of manual routes have to be named.
    const unlisted = results.filter(({ kind, refused }) => refused.length > 0 && !listed.has(kindId(kind)));
    const flags = uniq(unlisted.map(({ kind }) => groupOf(kind))).flatMap((group) => ['--group', group]);
    const fix = `${applyManifests(admin, cluster, ...flags)}, or put these kinds in exclude.kinds`;
    return { check: failed('rbac', `may not ${someOf(refusals, '; ')}`, fix), usable, granted };
  }
  if (unanswered.length > 0) {
    const detail = `could not find out whether it may ${someOf(unanswered, '; ')}`;
    return { check: warning('rbac', detail, checkAgain(admin, cluster)), usable, granted };
  }
  const rest = withheld.size > 0 ? `; it is not granted ${someOf([...withheld])}, whose kinds are of no cloud` : '';
  return {
    check: passed('rbac', `may read and patch the ${kinds.length} kinds that were tried${rest}`),
    usable,
    granted,
  };
}

/** Throws unless the cluster lets us in and lets us use some kind. What falls short of that comes back as warnings. */
export async function proveAccess(admin: Admin, cluster: Cluster): Promise<string[]> {
  const { checks, kinds } = await checkConnectivity(admin, cluster);
  const rights = kinds && (await checkRights(admin, cluster, kinds));
  const problem = [...checks, ...(rights ? [rights.check] : [])].find(({ fix }) => fix !== undefined);
  if (!problem) return [];
  const { stage, result, detail, fix } = problem;
  if (result === 'failed' && !rights?.usable)
    throw new OperationError(
      `${cluster.name} was not saved, because the ${stage} check failed: ${detail}\n  fix: ${fix}`,
    );
  return [`${detail}; ${fix}`];
}
