/** Takes the census of a cluster, or of saved objects. */

import { partition } from 'es-toolkit';
import pMap from 'p-map';
import { accountsOf, isProviderConfig } from '../../../shared/clouds/provider-configs.ts';
import { answerField } from '../../../shared/controllers/state.ts';
import { isProviderSetup } from '../../../shared/discovery/providers.ts';
import type { ClusterApi } from '../../../shared/kubernetes/api.ts';
import { ClusterError } from '../../../shared/kubernetes/errors.ts';
import { KINDS_AT_ONCE, listWithRetries } from '../../../shared/kubernetes/paging.ts';
import { accountConflicts, HOW_TO_END_CONFLICT } from '../../../shared/matching/accounts.ts';
import { isWantedKind } from '../../../shared/matching/identify.ts';
import { type KindRef, type KubeObject, kindId, type ServedKind } from '../../../shared/model/target.ts';
import { ackControllers, isDeployment } from '../../../shared/providers/ack.ts';
import { crossplaneProviders, isPackageKind } from '../../../shared/providers/crossplane.ts';
import { createProviderFinder } from '../../../shared/providers/find.ts';
import { Census, type CountedKind, type SurveyedKind } from './census.ts';
import type { Setup } from './obstacles.ts';

export interface Survey extends Setup {
  /** Today's interval of every provider, if the user gave it. */
  readonly poll?: number;
  readonly warn: (warning: string) => void;
}

export interface SurveyedCluster {
  readonly kinds: SurveyedKind[];
  /** The uids of a few of its objects, by which it is recognised through another context. */
  readonly uids: ReadonlySet<string>;
}

function startCensus(survey: Survey, providerSetup: readonly KubeObject[]): Census {
  const accounts = accountsOf(providerSetup);
  for (const conflict of accountConflicts(survey.config, survey.cluster, accounts))
    survey.warn(`${conflict}, so its objects that show no account are not covered; ${HOW_TO_END_CONFLICT}`);
  return new Census(survey, accounts);
}

const isAckController = (object: KubeObject): boolean => ackControllers([object]).length > 0;

function withProviders(
  { kinds }: Census,
  providerSetup: readonly KubeObject[],
  survey: Survey,
  unlisted: readonly KindRef[] = [],
): SurveyedKind[] {
  const unread = unlisted.find(isPackageKind);
  const providers = [
    ...crossplaneProviders(providerSetup, unread && `${kindId(unread)} could not be listed`),
    ...ackControllers(providerSetup),
  ];
  const providerOf = createProviderFinder(survey.config, { providers }, survey.poll);
  return kinds.map((counted) => ({ ...counted, provider: providerOf(counted, counted.profile) }));
}

export function surveyObjects(objects: readonly KubeObject[], survey: Survey): SurveyedKind[] {
  const [providerSetup, managed] = partition(objects, (object) => isProviderSetup(object) || isAckController(object));
  const census = startCensus(survey, providerSetup);
  for (const object of managed) census.add(object);
  return withProviders(census, providerSetup, survey);
}

/** A kind that cannot be listed is recorded as such, and the rest go on. */
export async function surveyCluster(
  api: ClusterApi,
  survey: Survey,
  onProgress: (status: string) => void,
): Promise<SurveyedCluster> {
  // A provider's flag also slows the kinds that kubenudge is told to leave alone.
  const unfiltered = { ...survey.config, exclude: { ...survey.config.exclude, kinds: [] } };
  const isCounted = (kind: ServedKind): boolean => isWantedKind(unfiltered, kind);
  const served = await api.kinds((kind) => isProviderSetup(kind) || isDeployment(kind) || isCounted(kind));
  const kinds = served.filter((kind) => !isProviderSetup(kind) && isCounted(kind));
  const unlisted: KindRef[] = [];
  const uids = new Set<string>();

  async function* list(kind: KindRef): AsyncGenerator<readonly KubeObject[]> {
    for await (const objects of listWithRetries(api, kind)) {
      const uid = objects[0]?.metadata.uid;
      if (uid) uids.add(uid);
      yield objects;
    }
  }

  async function read(kind: KindRef, keep = (_: KubeObject) => true): Promise<KubeObject[]> {
    const kept: KubeObject[] = [];
    try {
      for await (const objects of list(kind)) kept.push(...objects.filter(keep));
      return kept;
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      const loss = isProviderConfig(kind) ? 'accounts may stay unknown' : "providers' intervals are assumed";
      survey.warn(`${kindId(kind)} could not be listed, so ${loss}: ${error.message}`);
      unlisted.push(kind);
      return [];
    }
  }

  const providerSetup = (
    await pMap(served.filter(isProviderSetup), (kind) => read(kind), { concurrency: KINDS_AT_ONCE })
  ).flat();
  const census = startCensus(survey, providerSetup);
  const done = { kinds: 0, objects: 0 };
  const showProgress = () => onProgress(`${done.kinds} of ${kinds.length} kinds, ${done.objects} objects`);

  async function count(kind: ServedKind): Promise<void> {
    let counted: CountedKind | undefined;
    for await (const objects of list(kind)) {
      for (const object of objects) counted = census.add(object);
      done.objects += objects.length;
      showProgress();
    }
    if (counted) counted.hasAnswerField ??= await declaresAnswer(api, kind, counted, survey);
  }

  async function scan(kind: ServedKind): Promise<void> {
    try {
      await count(kind);
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      census.fail(kind, error.message);
    }
    done.kinds++;
    showProgress();
  }

  await pMap(kinds, scan, { concurrency: KINDS_AT_ONCE });
  const deployments = census.kinds.some(({ profile }) => profile.name === 'ack') && served.find(isDeployment);
  if (deployments) providerSetup.push(...(await read(deployments, isAckController)));
  return { kinds: withProviders(census, providerSetup, survey, unlisted), uids };
}

/** An object that was never nudged has no answer to show, so the schema is asked. */
async function declaresAnswer(
  api: ClusterApi,
  kind: ServedKind,
  { profile }: CountedKind,
  survey: Survey,
): Promise<boolean | undefined> {
  const field = answerField(profile);
  try {
    return field === undefined ? undefined : await api.declares(kind, field);
  } catch (error) {
    if (!(error instanceof ClusterError)) throw error;
    survey.warn(`cannot tell whether ${kindId(kind)} confirms a nudge: ${error.message}`);
    return undefined;
  }
}
