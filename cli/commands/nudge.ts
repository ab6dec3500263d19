import type { Command } from 'commander';
import { chunk } from 'es-toolkit';
import { inlineCommand } from '../../shared/admin/commands.ts';
import type { RequestedNudge } from '../../shared/admin/views.ts';
import { type Clock, systemClock } from '../../shared/clock.ts';
import { OperationError } from '../../shared/errors.ts';
import { LIMITS } from '../../shared/limits.ts';
import { type Target, targetId } from '../../shared/model/target.ts';
import { type Call, connect, namedStack, poll } from '../admin/client.ts';
import { outcomeCell, show, yesOrNo } from '../admin/format.ts';
import {
  adminCommand,
  RESOURCE_HELP,
  type SelectorOptions,
  selectorOf,
  selectorWords,
  timeoutOption,
  withObjectFlags,
} from '../admin/options.ts';
import { counted, tableOf, warn } from '../output.ts';
import { startProgress } from '../progress.ts';

interface Options extends SelectorOptions {
  readonly wait?: boolean;
  readonly timeout: number;
}

export function register(program: Command): void {
  adminCommand(
    withObjectFlags(program.command('nudge'))
      .summary('have a resource reconciled now')
      .description(
        'Nudge the targets of a resource, or the children of a composite or claim, now. Budgets, pauses and shadow mode apply as to any nudge.',
      )
      .argument('<resource>', RESOURCE_HELP)
      .option(
        '--wait',
        'wait until each controller confirms it, or it has reached an object whose controller does not confirm',
      )
      .addOption(timeoutOption('2m').implies({ wait: true })),
    {
      notes: ['`--timeout` implies `--wait`. The default timeout starts afresh whenever one of the nudges ends.'],
      right: 'admin',
      exit: 'When it waits, it exits with 1 unless each nudge ends as `confirmed` or `unconfirmable`.',
      json: '`[{target, outcome, timedOut, reason?, synced?}]`',
      examples: [
        'nudge arn:aws:sqs:eu-west-1:111122223333:orders',
        'nudge instance/web --cluster prod --wait --timeout 30s',
      ],
    },
  ).action(nudge);
}

/** An unconfirmable nudge did its part: it was sent to a controller that has no way to answer. */
const succeeded = ({ outcome }: RequestedNudge): boolean => outcome === 'confirmed' || outcome === 'unconfirmable';

interface Patience {
  readonly timeout: number;
  /**
   * Whether the timeout starts again whenever a nudge ends. A composite's budget lets only a few children through each
   * minute, so a large composite would outlast a fixed timeout.
   */
  readonly renews: boolean;
}

/** What became of each nudge, once all are final or the time is up. Only the open ones are asked about again. */
export async function waitFor(
  call: Call,
  id: string,
  targets: Target[],
  { timeout, renews }: Patience,
  clock: Clock = systemClock,
): Promise<RequestedNudge[]> {
  const latest = new Map<string, RequestedNudge>();
  const progress = startProgress();
  async function look(): Promise<RequestedNudge[]> {
    const unsettled = targets.filter((target) => !latest.get(targetId(target))?.final);
    for (const page of chunk(unsettled, LIMITS.adminPageItems))
      for (const each of (await call('nudge.progress', { id, targets: page })).nudges)
        latest.set(targetId(each.target), each);
    const open = [...latest.values()].filter(({ final }) => !final);
    if (open[0]) progress.update(`waiting for ${counted(open.length, 'nudge')}: ${open[0].reason ?? open[0].outcome}`);
    return open;
  }
  async function waitOut(before: number): Promise<void> {
    const { length } = await poll(look, (open) => open.length < (renews ? before : 1), timeout, clock);
    if (renews && length > 0 && length < before) await waitOut(length);
  }
  await waitOut(targets.length).finally(progress.done);
  return [...latest.values()];
}

async function nudge(resource: string, options: Options, command: Command): Promise<void> {
  const call = connect(options);
  const { id, targets, moreTargets, warnings } = await call('nudge.start', selectorOf(resource, options));
  for (const warning of warnings) warn(warning);
  if (moreTargets) warn(`queued ${counted(moreTargets, 'more nudge')} than can be listed or waited for`);
  if (!options.wait) {
    const queued = targets.map((target) => ({ target, outcome: 'waiting', timedOut: false }));
    return show(options, queued, () =>
      tableOf(
        ['TARGET', 'NUDGE'],
        targets.map((each) => [targetId(each), 'queued']),
      ),
    );
  }

  const renews = command.getOptionValueSource('timeout') === 'default';
  const nudges = await waitFor(call, id, targets, { timeout: options.timeout, renews });
  const results = nudges.map(({ final, ...rest }) => ({ ...rest, timedOut: !final }));
  await show(options, results, () =>
    tableOf(
      ['TARGET', 'NUDGE', 'SYNCED', 'DETAIL'],
      results.map(({ target, outcome, synced, reason, timedOut }) => [
        targetId(target),
        outcomeCell(outcome),
        yesOrNo(synced),
        [timedOut && 'timed out', reason].filter(Boolean).join('; '),
      ]),
    ),
  );
  if (results.some(({ timedOut }) => timedOut)) {
    const explain = inlineCommand(namedStack(options), 'explain', ...selectorWords(resource, options));
    throw new OperationError(`timed out; the nudge stays under way, and ${explain} shows what becomes of it`);
  }
  if (moreTargets) throw new OperationError('not every nudge could be waited for; narrow it with --cluster or -n');
  if (!nudges.every(succeeded)) throw new OperationError('not every controller was woken');
}
