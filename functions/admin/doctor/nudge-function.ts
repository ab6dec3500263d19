import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { uniqBy } from 'es-toolkit';
import { functionName } from '../../../infra/names.ts';
import { type TrialRequest, type TrialResponse, trialResponse } from '../../../shared/admin/trial.ts';
import type { Check } from '../../../shared/admin/views.ts';
import { SECOND } from '../../../shared/clock.ts';
import { messageOf, OperationError } from '../../../shared/errors.ts';
import { parseJson, textAt } from '../../../shared/json.ts';
import { groupOf, kindId, type ServedKind, type Target } from '../../../shared/model/target.ts';
import { FUNCTION_TIMEOUTS } from '../../../shared/runtime/stack.ts';
import type { Cluster } from '../../../shared/table/control.ts';
import { type Admin, hubOf } from '../context.ts';
import { PROBE_NAME } from './access.ts';
import { failed, passed, skipped, someOf } from './checks.ts';
import { connectCommand } from './fixes.ts';

const STAGE = 'nudge-function';

async function invokeTrial(admin: Admin, request: TrialRequest): Promise<TrialResponse> {
  const settings = admin.aws('lambda');
  // Other calls to AWS are given seconds, but this one lasts for as long as `nudge` waits for a slow cluster.
  const requestTimeout = (FUNCTION_TIMEOUTS.nudge + 5) * SECOND;
  const lambda = new LambdaClient({ ...settings, requestHandler: { ...settings.requestHandler, requestTimeout } });
  const command = new InvokeCommand({
    FunctionName: functionName(hubOf(admin).stage, 'nudge'),
    Payload: JSON.stringify(request),
  });
  const result = await lambda.send(command, { abortSignal: admin.deadline.signal }).finally(() => lambda.destroy());
  const answer = parseJson(result.Payload?.transformToString() ?? '');
  if (result.FunctionError) throw new OperationError(textAt(answer, 'errorMessage') ?? result.FunctionError);
  return trialResponse.parse(answer);
}

/**
 * The other checks call the cluster as `admin`. An access entry or a trust policy can leave out `nudge` alone, so that
 * function tries one target of each API group itself. A group with no routes is tried on a name that no object has.
 */
export async function checkNudgeFunction(
  admin: Admin,
  registered: Cluster,
  served: readonly ServedKind[],
  samples: readonly Target[],
): Promise<Check> {
  const { name: cluster, connection } = registered;
  const probes = served.map((kind) => ({
    ...kind,
    cluster,
    name: PROBE_NAME,
    ...(kind.namespaced && { namespace: 'default' }),
  }));
  const tryTargets = uniqBy([...samples, ...probes], groupOf);
  if (tryTargets.length === 0) return skipped(STAGE, 'there is no kind that a nudge can be tried on');
  try {
    const { failures } = await invokeTrial(admin, { v: 1, connection, tryTargets });
    if (failures.length === 0)
      return passed(
        STAGE,
        `under its own role, it may read and patch in the ${tryTargets.length} API groups that were tried`,
      );
    const connect = connectCommand(admin, registered);
    const fix =
      connection.type === 'eks'
        ? `run ${connect}; if the cluster has a --role-arn, check that the role of the nudge function may assume it`
        : `check that the role of the nudge function may read the cluster's secret, and run ${connect}`;
    const details = failures.map(({ target, error }) => `${kindId(target)} (${error})`);
    return failed(STAGE, `under its own role, it cannot nudge ${someOf(details)}`, fix);
  } catch (error) {
    const fix = "read the nudge function's log, and check that admin's VPC has a way to Lambda";
    return failed(STAGE, `cannot be checked: ${messageOf(error)}`, fix);
  }
}
