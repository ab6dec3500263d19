/** The part of `connect` that the stack does: it registers the cluster, syncs it and checks it. */
import { isEqual, isUndefined, xor } from 'es-toolkit';
import type { InputOf } from '../../../shared/admin/operations.ts';
import type { Check } from '../../../shared/admin/views.ts';
import { SECOND } from '../../../shared/clock.ts';
import { OperationError } from '../../../shared/errors.ts';
import { type Call, MissingRightError, poll } from '../../admin/client.ts';
import { describeConnection } from '../../admin/format.ts';
import { note, warn } from '../../output.ts';
import { startProgress } from '../../progress.ts';
import { settingsOf } from '../clusters/flags.ts';
import { diagnose, failuresIn } from '../doctor.ts';
import { syncOne } from '../routes/sync.ts';
import type { Planning } from './plan.ts';
import type { Step } from './step.ts';

/** How long a new access entry or role binding, and a new admission policy, may need to take effect. */
const TAKES_EFFECT = { access: 45 * SECOND, policy: 15 * SECOND };

const POLICY_CHECKS = ['admission', 'poll-policy'];

type Registration = InputOf<'clusters.add'>;

const SWITCHES = { shadow: 'shadow mode', managePolls: 'long polls', events: 'Kubernetes Events' } as const;

/** What the registration changes, as phrases. */
function changesOf({ registered, connection }: Planning, wanted: Registration): string[] {
  const changes = isEqual(registered?.connection, connection) ? [] : [describeConnection(connection)];
  for (const key of ['shadow', 'managePolls', 'events'] as const) {
    const value = wanted[key];
    if (value !== undefined && value !== (registered?.[key] ?? false))
      changes.push(`${SWITCHES[key]} ${value ? 'on' : 'off'}`);
  }
  const roles = wanted.controllerRoles;
  if (roles && xor(roles, registered?.controllerRoles ?? []).length > 0)
    changes.push(`controller roles: ${roles.join(' ') || 'none'}`);
  return changes;
}

/** Why the stack would not register the cluster as it is now. Bad input and a missing right reject instead. */
async function refusalOf(call: Call, registration: Registration): Promise<OperationError | undefined> {
  try {
    await call('clusters.add', { ...registration, dryRun: true });
    return undefined;
  } catch (error) {
    if (error instanceof OperationError && !(error instanceof MissingRightError)) return error;
    throw error;
  }
}

/** The step adds the stack's own warnings to `warnings` when it runs. */
export async function planRegistration(call: Call, planning: Planning, warnings: string[]): Promise<Step> {
  const { name, options, connection, registered } = planning;
  const roleArn = connection.type === 'eks' ? (connection.roleArn ?? null) : undefined;
  const registration = { name, connection, roleArn, ...settingsOf(options) };
  const refusal = await refusalOf(call, registration);
  // A refusal is expected until the other steps have granted access. A worker's refusal has another cause, so stop before
  // its manifests replace the stack's role binding.
  if (refusal && connection.type === 'worker') throw refusal;

  const changes = changesOf(planning, registration);
  return {
    change: registered ? (changes.length > 0 ? 'change' : 'keep') : 'add',
    what: [`the registration of ${name}`, changes.join(', ')].filter(Boolean).join(': '),
    async run() {
      const patience = Math.min(TAKES_EFFECT.access, options.timeout);
      await poll(() => refusalOf(call, registration), isUndefined, patience);
      const { warnings: more } = await call('clusters.add', registration);
      for (const warning of more) warn(warning);
      warnings.push(...more);
    },
  };
}

/** Waits for a sync, since `doctor` needs routed objects to try its patches on, and then runs `doctor`. */
export async function verify(
  call: Call,
  name: string,
  { timeout, hasChanged }: { timeout: number; hasChanged: boolean },
): Promise<Check[]> {
  const progress = startProgress();
  const { state } = await syncOne(call, name, { timeout }, ({ listedKinds, kinds, routes }) =>
    progress.update(`syncing ${name}: ${listedKinds}/${kinds} kinds, ${routes} routes`),
  ).finally(progress.done);
  if (state === 'running') note(`The sync of ${name} has not ended within --timeout. It goes on by itself.`);

  const hasPolicy = (checks: readonly Check[]): boolean =>
    !failuresIn(checks).some(({ stage }) => POLICY_CHECKS.includes(stage));
  const ofCluster = await poll(() => diagnose(call, [name]), hasPolicy, hasChanged ? TAKES_EFFECT.policy : 0);
  return [...(await call('doctor.stack', {})).checks, ...ofCluster];
}
