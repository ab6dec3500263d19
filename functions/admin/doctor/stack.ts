import { once } from 'es-toolkit';
import pMap from 'p-map';
import { inlineCommand, resumeCommand } from '../../../shared/admin/commands.ts';
import type { Check } from '../../../shared/admin/views.ts';
import { DAY } from '../../../shared/clock.ts';
import { messageOf } from '../../../shared/errors.ts';
import { type FeedOverview, readFeedOverview } from '../../../shared/feeds/routes.ts';
import { SWEEP_STUCK_AFTER } from '../../../shared/feeds/sweep.ts';
import type { AwsService } from '../../../shared/runtime/runtime.ts';
import { describeScope } from '../../../shared/table/control.ts';
import { readSweeps } from '../../../shared/table/sweeps.ts';
import { type Admin, hubOf, type Operation } from '../context.ts';
import { failed, passed, skipped, someOf, warning } from './checks.ts';
import { checkConcurrency } from './concurrency.ts';
import { checkCanaries, checkFeeds, checkGlobalServices, checkHeartbeats, type StackFacts } from './feeds.ts';
import { readStackAge } from './first-signals.ts';
import { checkHistory } from './history.ts';
import { checkQueues } from './queues.ts';
import { checkRules } from './rules.ts';
import { checkServices, servicesInUse } from './services.ts';
import { checkTrail } from './trail.ts';

interface StackCheck {
  readonly stage: string;
  /** The check is skipped where there is no such service. */
  readonly needs?: AwsService;
  run(): Promise<Check>;
}

/** The local stack points every service that it has no server for at its own gateway. */
const lacks = ({ aws }: Admin, service: AwsService): boolean =>
  aws(service).endpoint !== undefined && aws(service).endpoint === aws('lambda').endpoint;

function checksOf(admin: Admin): StackCheck[] {
  const overview = once(() => readFeedOverview(admin, admin.control.clusters.keys()));
  const { stackFlags, config } = admin;
  const facts = once(async () => ({
    ...(await readStackAge(admin)),
    hub: hubOf(admin),
    stackFlags,
    accounts: config.accounts,
  }));
  const ofFeeds = (
    stage: string,
    check: (overview: FeedOverview, stack: StackFacts) => Check | Promise<Check>,
  ): StackCheck => ({
    stage,
    async run() {
      const found = await overview();
      const unused = lacks(admin, 'events') && found.feeds.every(({ state }) => state === 'unheard');
      return unused ? skipped(stage, 'no heartbeat has been posted to the local stack') : check(found, await facts());
    },
  });
  return [
    { stage: 'trail', needs: 'cloudtrail', run: () => checkTrail(admin) },
    { stage: 'rules', needs: 'events', run: () => checkRules(admin) },
    { ...ofFeeds('heartbeats', checkHeartbeats), needs: 'events' },
    {
      ...ofFeeds('global-services', async (found, stack) =>
        checkGlobalServices(found, stack, await servicesInUse(admin)),
      ),
      needs: 'events',
    },
    ofFeeds('canaries', checkCanaries),
    ofFeeds('feeds', checkFeeds),
    ofFeeds('history', (found, { hub, now }) => checkHistory(found, hub, now, config.timing)),
    { stage: 'sweeps', run: () => checkSweeps(admin) },
    { stage: 'services', run: () => checkServices(admin) },
    { stage: 'concurrency', run: () => checkConcurrency(admin) },
    { stage: 'queues', run: () => checkQueues(admin) },
    { stage: 'clusters', run: () => checkClusters(admin) },
  ];
}

export const diagnoseStack: Operation<'doctor.stack'> = async (admin) => {
  const checks = await pMap(checksOf(admin), async ({ stage, needs, run }) => {
    if (needs && lacks(admin, needs)) return skipped(stage, 'the local stack has no CloudTrail or EventBridge');
    try {
      return await run();
    } catch (error) {
      const fix = "check that the admin function's role allows the call, and that its VPC has a way to the service";
      return failed(stage, `cannot be checked: ${messageOf(error)}`, fix);
    }
  });
  return { checks, clusters: [...admin.control.clusters.keys()] };
};

async function checkSweeps({ table, clock }: Admin): Promise<Check> {
  const stuck = (await readSweeps(table)).filter(({ createdAt }) => clock.now() - createdAt > SWEEP_STUCK_AFTER);
  if (stuck.length === 0) return passed('sweeps', 'none is stuck');
  const detail = `still queueing nudges long after it began: ${someOf(stuck.map(({ id }) => id))}`;
  return failed('sweeps', detail, 'read the log of the discover function');
}

async function checkClusters(admin: Admin): Promise<Check> {
  const { clusters, pauses } = admin.control;
  if (clusters.size === 0)
    return failed('clusters', 'none is registered', `add one with ${inlineCommand(admin, 'connect', 'NAME')}`);
  const paused = pauses.map(({ scope, addedAt }) => {
    const days = Math.floor((admin.clock.now() - addedAt) / DAY);
    return describeScope(scope) + (days === 0 ? '' : ` for over ${days === 1 ? 'a day' : `${days} days`}`);
  });
  const resumes = pauses.map(({ scope }) => `\`${resumeCommand(admin, scope)}\``);
  const inShadow = [...clusters.values()].filter(({ shadow }) => shadow).map(({ name }) => name);
  const concerns = [
    { what: 'paused', names: paused, fix: `lift a pause with ${someOf(resumes)}` },
    {
      what: 'in shadow mode, so never nudged',
      names: inShadow,
      fix: `end shadow mode with ${someOf(inShadow.map((name) => inlineCommand(admin, 'clusters', 'add', name, '--no-shadow')))}`,
    },
  ].filter(({ names }) => names.length > 0);
  if (concerns.length === 0)
    return passed('clusters', `${clusters.size} registered, and nothing is paused or in shadow mode`);
  return warning(
    'clusters',
    concerns.map(({ what, names }) => `${what}: ${someOf(names)}`).join('; '),
    concerns.map(({ fix }) => fix).join('; '),
  );
}
