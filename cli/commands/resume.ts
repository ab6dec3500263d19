import type { Command } from 'commander';
import { describeScope } from '../../shared/table/control.ts';
import { connect } from '../admin/client.ts';
import { pausesTable, show } from '../admin/format.ts';
import { adminCommand, type PauseOptions, pauseScopeOf, withPauseScope } from '../admin/options.ts';
import { counted, paragraphs, plain } from '../output.ts';

export function register(program: Command): void {
  adminCommand(
    withPauseScope(program.command('resume'))
      .summary('lift a pause, and nudge what changed meanwhile')
      .description(
        'Lift the pause of a resource, or the one that has the same flags, and nudge what changed meanwhile, within the budgets.',
      )
      .option('--discard', 'drop what changed meanwhile, and leave it to the next poll'),
    {
      right: 'admin',
      json: '`{lifted, released, releasedIsPartial?, discarded, pauses: Pause[]}`',
      examples: ['resume', 'resume sg-0123456789abcdef0', 'resume --cluster prod --discard'],
    },
  ).action(resume);
}

async function resume(
  resource: string | undefined,
  options: PauseOptions & { readonly discard?: boolean },
): Promise<void> {
  const call = connect(options);
  const request = { scope: pauseScopeOf(resource, options), resource, discard: options.discard };
  let step = await call('resume', request);
  let { lifted, released, discarded } = step;
  while (step.more) {
    step = await call('resume', { ...request, continued: true });
    lifted ||= step.lifted;
    released += step.released;
    discarded += step.discarded;
  }
  const what = lifted ? `resumed ${resource ?? describeScope(request.scope)}` : 'nothing was paused';
  const { releasedIsPartial, pauses } = step;
  const summary = plain(
    `${what}: ${releasedIsPartial ? 'at least ' : ''}${counted(released, 'nudge')} released, ${discarded} discarded`,
  );
  await show(options, { lifted, released, releasedIsPartial, discarded, pauses }, () =>
    paragraphs(summary, pausesTable(pauses)),
  );
}
