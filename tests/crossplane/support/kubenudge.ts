import { POLL_ANNOTATION } from '../../../shared/controllers/poll-interval.ts';
import { REGION } from '../../stock/support/cloud.ts';
import type { Resource } from '../../stock/support/resource.ts';
import { CLUSTER, type KubenudgeOptions, startKubenudge, type World } from '../../stock/support/world.ts';
import { runCli } from '../../support/cli.ts';
import { runGuardOn } from '../../support/guard.ts';
import { ACCOUNT } from '../../support/recording-proxy/cloudtrail.ts';

/** The defaults, except that discovery runs more often and a long poll needs no hour of waiting. */
const IMPATIENT = { discoverEvery: 10_000, settings: { polls: { after: '1s' } } };

export type Operated = Awaited<ReturnType<typeof startOperated>>;

/** A local stack, with what an operator does to it. */
export async function startOperated(world: World, { settings, ...options }: KubenudgeOptions) {
  const kubenudge = await startKubenudge(world, {
    ...IMPATIENT,
    ...options,
    settings: { ...IMPATIENT.settings, ...settings },
  });

  /** Runs the real CLI, and gives what it prints with --json. Any exit code but 0 is an error. */
  async function cli(...args: string[]) {
    const { code, stdout, stderr } = await runCli([...args, '--json', '--endpoint', kubenudge.url]);
    if (code !== 0) throw new Error(`${args.join(' ')} exited with ${code}: ${stderr}${stdout}`);
    return JSON.parse(stdout);
  }

  /** Makes the feed live, for longer than any test lasts. */
  async function hearFeed() {
    const response = await fetch(`${kubenudge.url}/feeds/${ACCOUNT}/${REGION}`, { method: 'POST' });
    if (!response.ok) throw new Error(`POST /feeds: ${response.status} ${await response.text()}`);
  }

  return {
    ...kubenudge,
    cli,
    hearFeed,
    explain: async ({ selector }: Resource) => (await kubenudge.admin('explain', selector)).targets[0],
    /** Does all that is needed for covered objects to get long polls. */
    async managePolls() {
      await hearFeed();
      await runGuardOn(world.server);
      await cli('clusters', 'add', CLUSTER, '--manage-polls');
    },
  };
}

export const annotationsOf = async (resource: Resource) => (await resource.read()).metadata.annotations;

export const longPollOf = async (resource: Resource) => (await annotationsOf(resource))[POLL_ANNOTATION];

export const tokenOf = async (resource: Resource) =>
  (await annotationsOf(resource))['crossplane.io/reconcile-requested-at'];
