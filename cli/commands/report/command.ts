import type { Command } from 'commander';
import { flagWords, inlineCommand, type NamedStack } from '../../../shared/admin/commands.ts';
import { SECOND } from '../../../shared/clock.ts';
import { OperationError } from '../../../shared/errors.ts';
import type { Place } from '../../../shared/model/tally.ts';
import { RETENTION } from '../../../shared/table/items.ts';
import { connect } from '../../admin/client.ts';
import { show } from '../../admin/format.ts';
import {
  adminCommand,
  type PeriodOptions,
  sinceOption,
  warnIfPastHistory,
  withObjectFlags,
} from '../../admin/options.ts';
import { formatInterval } from '../../output.ts';
import { gather } from './gather.ts';
import { summarise } from './summary.ts';
import { briefly, formatReadiness, formatSummary } from './text.ts';
import { writePage } from './write-page.ts';

interface ReportOptions extends PeriodOptions, Place {
  readonly check?: boolean;
  readonly html?: string;
}

export function register(program: Command): void {
  adminCommand(
    withObjectFlags(program.command('report'))
      .summary('show what was heard, corrected, missed and saved')
      .description('Sum up changes, nudges, corrections and the reads saved. It is the evidence for polling less.')
      .addOption(sinceOption('7d'))
      .option('--check', 'say whether long polls are safe, and exit with 1 unless they are')
      .option('--html <file>', 'write the report as one page with charts'),
    {
      right: 'reading',
      exit: 'Without `--check`, it exits with 0 whatever it finds.',
      json: 'a `Report`',
      examples: ['report', 'report --cluster prod --check', 'report --html report.html', 'report --since 24h --json'],
    },
  ).action(report);
}

function checkCommandFor(stack: NamedStack, { cluster, namespace, since }: ReportOptions): string {
  const period = since < RETENTION ? formatInterval(Math.ceil(since / SECOND)) : undefined;
  return inlineCommand(stack, 'report', ...flagWords({ cluster, namespace, since: period }), '--check');
}

async function report(options: ReportOptions): Promise<void> {
  const { since, check, html } = options;
  warnIfPastHistory(options);
  const facts = await gather(connect(options), since, options);
  const summary = summarise(facts);
  if (html !== undefined) await writePage(html, summary, facts);
  await show(options, { summary: briefly(summary), ...summary }, () => {
    if (check) return formatReadiness(summary.readiness);
    return html === undefined ? formatSummary(summary, checkCommandFor(facts, options)) : '';
  });
  if (check && !summary.readiness.ready) throw new OperationError('long polls are not yet proven safe');
}
