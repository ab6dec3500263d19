import type { Command } from 'commander';
import pMap from 'p-map';
import type { Check } from '../../shared/admin/views.ts';
import { OperationError } from '../../shared/errors.ts';
import { type Call, connect } from '../admin/client.ts';
import { show } from '../admin/format.ts';
import { type AdminOptions, adminCommand } from '../admin/options.ts';
import { counted, paint, plain } from '../output.ts';
import { startProgress } from '../progress.ts';

const COLORS = { passed: paint.green, warning: paint.yellow, failed: paint.red, skipped: paint.dim };

export function register(program: Command): void {
  adminCommand(
    program
      .command('doctor')
      .summary('find what is broken, and how to fix it')
      .description(
        "Check each stage from CloudTrail to the controllers, from the stack's own network. It changes nothing.",
      )
      .option('--cluster <name>', 'check only this cluster, and not the stack'),
    {
      notes: ['With only the reading right, the checks that call a cluster are `skipped`.'],
      right: 'reading',
      exit: 'It exits with 1 if a check fails.',
      json: '`[{stage, cluster?, result, detail, fix?}]`. `result` is `passed`, `warning`, `failed` or `skipped`',
      examples: ['doctor', 'doctor --cluster prod --json'],
    },
  ).action(doctor);
}

export async function diagnose(call: Call, clusters: readonly string[]): Promise<Check[]> {
  const progress = startProgress();
  async function check(cluster: string): Promise<Check[]> {
    progress.update(`checking ${cluster}`);
    return (await call('doctor.cluster', { cluster })).checks;
  }
  return (await pMap(clusters, check, { concurrency: 4 }).finally(progress.done)).flat();
}

export const failuresIn = (checks: readonly Check[]): Check[] => checks.filter(({ result }) => result === 'failed');

async function doctor(options: AdminOptions & { readonly cluster?: string }): Promise<void> {
  const call = connect(options);
  const stack =
    options.cluster === undefined ? await call('doctor.stack', {}) : { checks: [], clusters: [options.cluster] };
  const checks = [...stack.checks, ...(await diagnose(call, stack.clusters))];
  await show(options, checks, () => formatChecks(checks));
  const { length: failures } = failuresIn(checks);
  if (failures > 0) throw new OperationError(`${counted(failures, 'check')} failed`);
}

export function formatChecks(checks: readonly Check[]): string {
  const nameOf = ({ cluster, stage }: Check): string => plain(cluster ? `${cluster}/${stage}` : stage);
  const width = Math.max(...checks.map((check) => nameOf(check).length));
  const lines = checks.flatMap((check) => {
    const { result, detail, fix } = check;
    const line = `${COLORS[result](result.padEnd(7))}   ${nameOf(check).padEnd(width)}   ${plain(detail)}`;
    return fix ? [line, `${' '.repeat(width + 13)}fix: ${plain(fix)}`] : line;
  });
  return lines.join('\n');
}
