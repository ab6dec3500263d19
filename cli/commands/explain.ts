import type { Command } from 'commander';
import { inlineCommand, type NamedStack } from '../../shared/admin/commands.ts';
import type { EventView, Explanation, NudgeView, TargetExplanation } from '../../shared/admin/views.ts';
import { targetId } from '../../shared/model/target.ts';
import { connect, namedStack } from '../admin/client.ts';
import { outcomeCell, relative, routesTable, show, toSeconds, yesOrNo } from '../admin/format.ts';
import {
  adminCommand,
  RESOURCE_HELP,
  type SelectorOptions,
  selectorOf,
  selectorWords,
  withObjectFlags,
} from '../admin/options.ts';
import { formatCoverAndPoll } from '../admin/polls.ts';
import { type Cell, counted, paint, paragraphs, plain, tableOf } from '../output.ts';

export function register(program: Command): void {
  adminCommand(
    withObjectFlags(program.command('explain'))
      .summary('show why a resource was or was not reconciled')
      .description("Show a resource's routes, its recent events and what became of each, or why it has no route.")
      .argument('<resource>', RESOURCE_HELP),
    {
      notes: [
        "It also shows the resource's keys, and the cover and poll of its first 100 targets. With only the reading right it reaches no cluster, and says that it goes by the table alone.",
      ],
      right: 'reading',
      exit: 'Having no route is a result, so the exit code is then 0.',
      json: '`{keys, targets: Explained[], moreTargets?, reasons}`',
      examples: [
        'explain i-0123456789abcdef0',
        'explain www.example.com --cluster prod',
        'explain replicationgroup/sessions -n shop --json',
      ],
    },
  ).action(explain);
}

async function explain(resource: string, options: SelectorOptions): Promise<void> {
  const explanation = await connect(options)('explain', selectorOf(resource, options));
  await show(options, explanation, () =>
    formatExplanation(explanation, namedStack(options), selectorWords(resource, options)),
  );
}

function nudgeCells(nudge: NudgeView | undefined): Cell[] {
  if (!nudge) return [undefined, undefined];
  const { outcome, reason, due, nextAt } = nudge;
  const timing = outcome === 'waiting' ? `due ${relative(due)}` : nextAt && `next look ${relative(nextAt)}`;
  return [outcomeCell(outcome), [reason, timing].filter(Boolean).join('; ')];
}

const eventRow = ({ changedAt, arrivedAt, action, principal, session, outcome, nudge }: EventView) => ({
  at: arrivedAt,
  cells: [
    toSeconds(changedAt ?? arrivedAt),
    action,
    session ? `${principal} (${session})` : principal,
    outcome,
    ...nudgeCells(nudge),
  ],
});

const nudgeRow = (nudge: NudgeView) => ({
  at: nudge.due,
  cells: [toSeconds(nudge.due), `(${nudge.purpose})`, undefined, undefined, ...nudgeCells(nudge)],
});

const indent = (text: string): string => text.replace(/^(?=.)/gm, '  ');

function formatTarget(explained: TargetExplanation, stack: NamedStack): string {
  const { target, routes, controller, synced, notes, events, nudges } = explained;
  const facts = [controller && `controller: ${controller}`, synced !== undefined && `synced: ${yesOrNo(synced)}`];
  const heading = [paint.bold(plain(targetId(target))), ...facts.filter((fact) => typeof fact === 'string').map(plain)];
  const rows = [...events.map(eventRow), ...nudges.map(nudgeRow)].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  const timeline = tableOf(
    ['WHEN', 'CALL', 'WHO', 'EVENT', 'NUDGE', 'DETAIL'],
    rows.map(({ cells }) => cells),
  );
  const body = paragraphs(
    notes.map((note) => paint.yellow(`! ${plain(note)}`)).join('\n'),
    formatCoverAndPoll(explained),
    explained.cover?.reason?.startsWith('feed-')
      ? plain(`${inlineCommand(stack, 'status')} says what its feed needs.`)
      : '',
    routesTable(routes),
    timeline ||
      plain(`No event has reached it in the last 7 days. If one should have, run ${inlineCommand(stack, 'doctor')}.`),
  );
  return `${heading.join('   ')}\n\n${indent(body)}`;
}

const formatExplanation = (
  { keys, targets, moreTargets, reasons }: Explanation,
  stack: NamedStack,
  selector: string[],
): string =>
  paragraphs(
    keys.length > 0 ? plain(`Keys: ${keys.map(({ key }) => key).join(', ')}`) : '',
    ...targets.map((target) => formatTarget(target, stack)),
    moreTargets
      ? plain(
          `... and ${counted(moreTargets, 'more target')}. ${inlineCommand(stack, 'routes', 'get', ...selector)} lists them all, and any one can be explained by its name.`,
        )
      : '',
    targets.length > 0
      ? reasons
          .flatMap((note) => note.split('\n'))
          .map(plain)
          .join('\n')
      : ['No route. The likeliest reasons:', ...reasons.map((why) => `  - ${plain(why)}`)].join('\n'),
  );
