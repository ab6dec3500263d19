import type { Command } from 'commander';
import ms from 'ms';
import type { OutputOf } from '../../shared/admin/operations.ts';
import { SECOND } from '../../shared/clock.ts';
import { connect } from '../admin/client.ts';
import { show } from '../admin/format.ts';
import { adminCommand, type ScopeOptions, withScopeFlags } from '../admin/options.ts';
import { counted } from '../output.ts';

interface Options extends ScopeOptions {
  readonly namespace?: string;
  readonly dryRun?: boolean;
}

export function register(program: Command): void {
  adminCommand(
    withScopeFlags(program.command('sweep'))
      .summary('nudge many targets, with no event')
      .description('Nudge every target, or those that fit all the flags given. Other nudges go first.')
      .option('-n, --namespace <name>', 'only targets in this namespace')
      .option('--dry-run', 'only say how many targets fit, and how long nudging them would take'),
    {
      right: 'reading for a dry run',
      json: '`{targets, estimatedSeconds, id?}`',
      examples: ['sweep --dry-run', 'sweep --account 444455556666 --kind "*.route53.aws.upbound.io"'],
    },
  ).action(sweep);
}

async function sweep(options: Options): Promise<void> {
  const { cluster, account, kind, namespace, dryRun } = options;
  const result = await connect(options)(dryRun ? 'sweep.measure' : 'sweep', { cluster, account, kind, namespace });
  await show(options, result, () => describe(result));
}

function describe({ targets, estimatedSeconds, id }: OutputOf<'sweep'>): string {
  if (targets === 0) return 'No target with a route fits, so there is nothing to sweep.';
  const time = estimatedSeconds > 1 ? `about ${ms(estimatedSeconds * SECOND, { long: true })}` : 'a moment';
  return id === undefined
    ? `A sweep would nudge ${counted(targets, 'target')}, which takes ${time} within the budgets.`
    : `Started ${id} of ${counted(targets, 'target')}, which takes ${time} within the budgets.`;
}
