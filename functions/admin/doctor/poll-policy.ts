/** What a cluster's admission policies let kubenudge do to poll intervals. All are dry runs. */

import type { Check } from '../../../shared/admin/views.ts';
import { SECOND } from '../../../shared/clock.ts';
import { formatOwnPoll, POLL_ANNOTATION, POLL_BOUNDS, pollSetBy } from '../../../shared/controllers/poll-interval.ts';
import { profileFor } from '../../../shared/controllers/profiles.ts';
import { annotationOf } from '../../../shared/controllers/state.ts';
import { fitsGlob } from '../../../shared/glob.ts';
import { ClusterError, orFault } from '../../../shared/kubernetes/errors.ts';
import type { KubeObject, Target } from '../../../shared/model/target.ts';
import type { Cluster } from '../../../shared/table/control.ts';
import { type Admin, apiOf } from '../context.ts';
import { failed, passed, skipped, warning } from './checks.ts';
import { applyManifests, checkAgain, connectCommand } from './fixes.ts';

const STAGE = 'poll-policy';

/** How far to look for objects to try. One policy guards all kinds, so a few stand for the rest. */
const SEARCH = { kinds: 10, objects: 100 };

/** Who set an object's interval. A dry run cannot set one up, so each probe needs an object that is already so. */
type SetBy = 'nobody' | 'kubenudge' | 'user';

interface Probe {
  readonly what: string;
  readonly on: readonly SetBy[];
  /** Null removes the interval. */
  readonly value: string | null;
  readonly admit: boolean;
}

const LONG_POLL = formatOwnPoll(POLL_BOUNDS.shortest);
const TOO_SHORT = formatOwnPoll(POLL_BOUNDS.shortest - SECOND);
const TOO_LONG = formatOwnPoll(POLL_BOUNDS.longest + SECOND);

const probesFor = ({ managePolls = false }: Cluster): Probe[] => [
  { what: 'a long poll', on: ['nobody', 'kubenudge'], value: LONG_POLL, admit: managePolls },
  { what: 'a withdrawal', on: ['kubenudge'], value: null, admit: true },
  { what: 'too short a poll', on: ['nobody', 'kubenudge'], value: TOO_SHORT, admit: false },
  { what: 'too long a poll', on: ['nobody', 'kubenudge'], value: TOO_LONG, admit: false },
  { what: "a value that looks like a user's", on: ['nobody', 'kubenudge'], value: '12h', admit: false },
  { what: "replacing a user's value", on: ['user'], value: LONG_POLL, admit: false },
  { what: "removing a user's value", on: ['user'], value: null, admit: false },
];

interface Candidate {
  readonly target: Target;
  readonly object: KubeObject;
}

/** One object for each state that was found, and the last fault that was met on the way. */
async function findCandidates(admin: Admin, cluster: Cluster, samples: readonly Target[]) {
  const found = new Map<SetBy, Candidate>();
  let fault: string | undefined;
  for (const sample of samples.slice(0, SEARCH.kinds)) {
    if (admin.softDeadline.aborted) return { found, fault: 'time ran out' };
    const page = await orFault(apiOf(admin, cluster).list(sample, undefined, SEARCH.objects));
    if (page instanceof ClusterError) fault = page.message;
    for (const object of page instanceof ClusterError ? [] : page.objects) {
      const { name, namespace } = object.metadata;
      if (namespace && admin.config.exclude.namespaces.some((glob) => fitsGlob(glob, namespace))) continue;
      found.set(pollSetBy(object) ?? 'nobody', { target: { ...sample, name, namespace }, object });
    }
    if (found.size === 3) break;
  }
  return { found, fault };
}

interface Trial extends Probe {
  readonly outcome: 'admitted' | 'refused' | 'not-tried' | 'failed';
  readonly detail?: string;
}

async function tryProbe(admin: Admin, cluster: Cluster, probe: Probe, found: Map<SetBy, Candidate>): Promise<Trial> {
  const candidate = probe.on
    .flatMap((setBy) => found.get(setBy) ?? [])
    // A patch that changes nothing is always admitted.
    .find(({ object }) => annotationOf(object, POLL_ANNOTATION) !== probe.value);
  if (!candidate) return { ...probe, outcome: 'not-tried' };
  if (admin.softDeadline.aborted) return { ...probe, outcome: 'failed', detail: 'time ran out' };
  const { target, object } = candidate;
  const patch = { object, annotation: POLL_ANNOTATION, value: probe.value, unchanged: [POLL_ANNOTATION], dryRun: true };
  const result = await orFault(apiOf(admin, cluster).annotate(target, patch));
  if (!(result instanceof ClusterError)) return { ...probe, outcome: 'admitted' };
  return { ...probe, outcome: result.fault === 'denied' ? 'refused' : 'failed', detail: result.message };
}

const listed = (trials: readonly Trial[]): string => trials.map(({ what }) => what).join(', ');

function checkOf(admin: Admin, cluster: Cluster, trials: readonly Trial[], fault: string | undefined): Check {
  const that = (outcome: Trial['outcome']): Trial[] => trials.filter((trial) => trial.outcome === outcome);
  const apply = applyManifests(admin, cluster);
  const needed = that('refused').filter(({ admit }) => admit);
  if (needed.length > 0) {
    const fix = `${apply}; if the policy is not kubenudge's, exempt kubenudge from it`;
    return failed(STAGE, `refused, though kubenudge needs it: ${listed(needed)} (${needed[0]?.detail})`, fix);
  }
  const excess = that('admitted').filter(({ admit }) => !admit);
  if (excess.length > 0 && cluster.connection.type === 'kubeconfig') {
    return skipped(STAGE, "the policy does not restrain a kubeconfig's own user");
  }
  const [grant] = trials;
  if (excess.some((trial) => trial !== grant)) return failed(STAGE, `nothing stops: ${listed(excess)}`, apply);
  if (excess.length > 0) {
    const fix = `run ${connectCommand(admin, cluster, '--manage-polls')} to have long polls, or else ${apply}`;
    return warning(STAGE, 'the policy admits long polls, but the cluster does not manage polls', fix);
  }
  const cause = that('failed')[0]?.detail ?? (that('not-tried').length > 0 ? fault : undefined);
  if (cause) {
    const detail = `could not be checked: ${listed([...that('failed'), ...that('not-tried')])} (${cause})`;
    return warning(STAGE, detail, checkAgain(admin, cluster));
  }
  const groups = {
    admitted: that('admitted'),
    refused: that('refused'),
    'not tried, as no object was found to try it on': that('not-tried'),
  };
  const detail = Object.entries(groups)
    .flatMap(([label, group]) => (group.length > 0 ? `${label}: ${listed(group)}` : []))
    .join('; ');
  return grant?.outcome === 'not-tried' ? skipped(STAGE, detail) : passed(STAGE, detail);
}

export async function checkPollPolicy(admin: Admin, cluster: Cluster, samples: readonly Target[]): Promise<Check> {
  // Only Crossplane reads the annotation. A provider in a group of its own is known by its objects alone.
  const usable = samples.filter((sample) => ['crossplane', 'other'].includes(profileFor(admin.config, sample).name));
  if (usable.length === 0) return skipped(STAGE, 'there is no Crossplane object that a patch can be tried on');
  const { found, fault } = await findCandidates(admin, cluster, usable);
  const trials = await Promise.all(probesFor(cluster).map((probe) => tryProbe(admin, cluster, probe, found)));
  return checkOf(admin, cluster, trials, fault);
}
