import { isOperation, OPERATIONS, type OperationName } from '../../shared/admin/operations.ts';
import { type AdminResponse, adminRequest, VERSION, versionConflict } from '../../shared/admin/protocol.ts';
import type { Deadline } from '../../shared/clock.ts';
import { InputError, OperationError, parseInput } from '../../shared/errors.ts';
import { textAt } from '../../shared/json.ts';
import { ClusterError } from '../../shared/kubernetes/errors.ts';
import { hasLapsed, readControl } from '../../shared/table/control.ts';
import type { Admin, Operation, Services } from './context.ts';
import { diagnoseCluster } from './doctor/cluster.ts';
import { listServices } from './doctor/services.ts';
import { diagnoseStack } from './doctor/stack.ts';
import { listChanges } from './operations/changes.ts';
import { addCluster, listClusters, removeCluster } from './operations/clusters.ts';
import { explain } from './operations/explain.ts';
import { nudgeProgress, startNudge } from './operations/nudge.ts';
import { pause, pauseResource, resume } from './operations/pauses.ts';
import { countDeadLetters, releaseDeadLetters, takeDeadLetters } from './operations/redrive.ts';
import { beginReport, listReportedFeeds, tallyReport } from './operations/report.ts';
import { addRoutes, getRoutes, listRoutes, removeRoutes } from './operations/routes.ts';
import { resolveEntries, writeRoutes } from './operations/routes-import.ts';
import { listDailyTotals, listReads } from './operations/savings.ts';
import { measureSweep, startSweep } from './operations/sweep.ts';
import { startSync, syncProgress } from './operations/sync.ts';
import { status } from './status.ts';

/** The share of an invocation in which long work begins new steps. The rest is for the step under way. */
const WORKING_SHARE = 0.5;

const HANDLERS: { readonly [Name in OperationName]: Operation<Name> } = {
  'clusters.add': addCluster,
  'clusters.list': listClusters,
  'clusters.remove': removeCluster,
  'routes.list': listRoutes,
  'routes.get': getRoutes,
  'routes.add': addRoutes,
  'routes.remove': removeRoutes,
  'routes.resolve': resolveEntries,
  'routes.write': writeRoutes,
  'sync.start': startSync,
  'sync.progress': syncProgress,
  explain,
  changes: listChanges,
  'report.begin': beginReport,
  'report.tally': tallyReport,
  'report.feeds': listReportedFeeds,
  'report.reads': listReads,
  'report.daily': listDailyTotals,
  'nudge.start': startNudge,
  'nudge.progress': nudgeProgress,
  'sweep.measure': measureSweep,
  sweep: startSweep,
  status,
  'services.list': listServices,
  'doctor.stack': diagnoseStack,
  'doctor.cluster': diagnoseCluster,
  pause,
  'pause.resource': pauseResource,
  resume,
  'redrive.count': countDeadLetters,
  'redrive.take': takeDeadLetters,
  'redrive.release': releaseDeadLetters,
};

/** Answers one request. A user's mistake is an answer too: this rejects only if the stack itself fails. */
export async function respond(services: Services, event: unknown, deadline: Deadline): Promise<AdminResponse> {
  try {
    const conflict = versionConflict({ cli: textAt(event, 'version'), stack: VERSION });
    if (conflict) throw new OperationError(conflict);
    const { operation, caller = 'unknown', stackFlags, input } = parseInput(adminRequest, event, 'the request');
    if (!isOperation(operation)) throw new OperationError(`unknown operation ${operation}`);
    if (services.right !== 'admin' && OPERATIONS[operation].right !== services.right)
      throw new OperationError(`${operation} needs the admin right; the reading right serves only what reads`);
    const softDeadline = AbortSignal.timeout(
      Math.round(Math.max(deadline.at - services.clock.now(), 0) * WORKING_SHARE),
    );
    const { clusters, pauses } = await readControl(services.table);
    const control = { clusters, pauses: pauses.filter((each) => !hasLapsed(each, services.clock.now())) };
    const admin = { ...services, caller, stackFlags, control, deadline, softDeadline };
    return { version: VERSION, output: await carryOut(admin, operation, input) };
  } catch (error) {
    if (!(error instanceof InputError || error instanceof OperationError || error instanceof ClusterError)) throw error;
    return {
      v: 1,
      version: VERSION,
      error: { type: error instanceof InputError ? 'input' : 'operation', message: error.message },
    };
  }
}

async function carryOut<Name extends OperationName>(admin: Admin, operation: Name, given: unknown): Promise<unknown> {
  const { input, output, isLogged } = OPERATIONS[operation];
  const request = parseInput(input, given, 'the request');
  if (isLogged) admin.telemetry.log('info', 'admin', { operation, caller: admin.caller });
  // Parsing drops whatever the schema does not name, so nothing leaves by accident.
  return output.parse(await HANDLERS[operation](admin, request));
}
