/** `doctor` calls clusters under the role of `admin`. This lets it also test whether the role of `nudge` has access. */
import pMap from 'p-map';
import type { TrialResponse } from '../../shared/admin/trial.ts';
import type { Config } from '../../shared/config/schema.ts';
import { profileFor } from '../../shared/controllers/profiles.ts';
import type { ClusterApi } from '../../shared/kubernetes/api.ts';
import { ClusterError, isFault } from '../../shared/kubernetes/errors.ts';
import type { KubeObject, Target } from '../../shared/model/target.ts';

const TOKEN = 'kubenudge.io/doctor-probe';

/** The API server says that an object or its kind is missing only to a caller whom RBAC has let through. */
function allowMissing(error: unknown): undefined {
  if (isFault(error, 'gone') || (isFault(error, 'not-served') && error.fromApiServer)) return undefined;
  throw error;
}

async function tryNudge(config: Config, api: ClusterApi, target: Target): Promise<void> {
  const live = await api.get(target).catch(allowMissing);
  // Without preconditions, since a conflict with a busy controller would say nothing about access.
  const object: KubeObject = { ...target, ...live, metadata: { name: target.name } };
  const { annotation } = profileFor(config, object);
  await api.annotate(target, { object, annotation, value: TOKEN, dryRun: true }).catch(allowMissing);
}

/** Makes the two calls of a nudge for each target, with the patch as a dry run. It changes and records nothing. */
export async function tryNudges(config: Config, api: ClusterApi, targets: readonly Target[]): Promise<TrialResponse> {
  async function failuresOf(target: Target): Promise<TrialResponse['failures']> {
    try {
      await tryNudge(config, api, target);
      return [];
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      return [{ target, error: error.message }];
    }
  }
  return { failures: (await pMap(targets, failuresOf, { concurrency: 16 })).flat() };
}
