import { type Command, InvalidArgumentError, Option } from 'commander';
import { resumeCommand } from '../../shared/admin/commands.ts';
import type { OutputOf } from '../../shared/admin/operations.ts';
import { InputError } from '../../shared/errors.ts';
import { connect, namedStack } from '../admin/client.ts';
import { pausesTable, show } from '../admin/format.ts';
import {
  adminCommand,
  type PauseOptions,
  parseDuration,
  pauseScopeOf,
  selectorOf,
  withPauseScope,
} from '../admin/options.ts';
import { counted, paragraphs, plain, warn } from '../output.ts';

interface Options extends PauseOptions {
  readonly reason?: string;
  readonly for?: number;
  readonly exceptKind?: string[];
}

const POLLS_GO_ON = 'This stops nudges only: a controller still polls, and may undo a hotfix.';

function parseLength(text: string): number {
  const length = parseDuration(text);
  if (length <= 0) throw new InvalidArgumentError('Expected more than no time at all.');
  return length;
}

const addKinds = (kinds: string, earlier: string[] = []): string[] => [...earlier, ...kinds.split(',')];

export function register(program: Command): void {
  adminCommand(
    withPauseScope(program.command('pause'))
      .summary('stop nudging, and keep recording')
      .description(
        `Stop nudging one resource, what fits all the flags given, or everything. Changes are remembered for \`resume\`. ${POLLS_GO_ON}`,
      )
      .addOption(
        new Option('--except-kind <kind>', 'go on nudging this kind; repeat it, or use commas').argParser(addKinds),
      )
      .addOption(
        new Option('--for <duration>', 'lift the pause after this long (default: never)').argParser(parseLength),
      )
      .option('--reason <text>', 'what `status` and `explain` tell others'),
    {
      notes: [
        'It says how many long polls the pause covers. For a resource, it also prints the command that stops the controller of each target.',
      ],
      right: 'admin',
      json: 'a `Pause` with `longPolls` and `longPollsIsPartial?` added. For a resource it prints `{pauses: Pause[], longPolls, controllers: [{target, stopCommand?}], warnings}`',
      examples: [
        'pause sg-0123456789abcdef0 --for 4h --reason "hotfix for the outage"',
        'pause --cluster prod --kind "*.route53.aws.upbound.io"',
        'pause --cluster prod --except-kind Queue --reason "rolling out"',
      ],
    },
  ).action(pause);
}

async function pause(resource: string | undefined, options: Options): Promise<void> {
  const { reason, for: duration, exceptKind: exceptKinds } = options;
  const scope = pauseScopeOf(resource, options);
  const call = connect(options);
  if (resource !== undefined) {
    if (exceptKinds) throw new InputError('--except-kind does not go with a resource');
    const result = await call('pause.resource', { ...selectorOf(resource, options), reason, duration });
    for (const warning of result.warnings) warn(warning);
    return show(options, result, () =>
      paragraphs(pausesTable(result.pauses), describeLongPolls(result), howToStop(result)),
    );
  }

  const { warnings, ...paused } = await call('pause', { scope: { ...scope, exceptKinds }, reason, duration });
  for (const warning of warnings) warn(warning);
  await show(options, paused, () =>
    paragraphs(
      pausesTable([paused]),
      describeLongPolls(paused),
      `${POLLS_GO_ON} To stop Crossplane itself, for one object:\n  kubectl annotate KIND/NAME crossplane.io/paused=true`,
      plain(`To lift the pause: ${resumeCommand(namedStack(options), paused.scope)}`),
    ),
  );
}

function describeLongPolls(result: Pick<OutputOf<'pause'>, 'longPolls' | 'longPollsIsPartial'>): string {
  const { longPolls, longPollsIsPartial } = result;
  if (longPolls === 0 && !longPollsIsPartial) return 'The pause covers no long polls.';
  return (
    `The pause covers ${longPollsIsPartial ? 'at least ' : ''}${counted(longPolls, 'long poll')}. Until it ends, a change to such an object ` +
    'can wait for hours, and the alarm paused-long-polls says so after 15 minutes.'
  );
}

function howToStop({ controllers }: OutputOf<'pause.resource'>): string {
  const lines = controllers.map(({ target, stopCommand }) =>
    plain(
      `  in ${target.cluster}: ${stopCommand ?? `no switch is known for the controller of ${target.kind}/${target.name}`}`,
    ),
  );
  return [`${POLLS_GO_ON} To stop the controller too, until you undo it:`, ...lines].join('\n');
}
