import { type Command, Option } from 'commander';
import { chunk } from 'es-toolkit';
import { DEAD_QUEUES, type InputOf } from '../../shared/admin/operations.ts';
import type { DeadLetter } from '../../shared/admin/views.ts';
import { groupBy } from '../../shared/collections.ts';
import { LIMITS } from '../../shared/limits.ts';
import { DEAD_REPORTS } from '../../shared/queues/queues.ts';
import { type Call, connect } from '../admin/client.ts';
import { bad, good, show } from '../admin/format.ts';
import { type AdminOptions, adminCommand } from '../admin/options.ts';
import { note, tableOf, warn } from '../output.ts';
import { type ProgressLine, startProgress } from '../progress.ts';

interface Options extends AdminOptions {
  readonly queue?: DeadQueue;
  readonly dryRun?: boolean;
}

export function register(program: Command): void {
  adminCommand(
    program
      .command('redrive')
      .summary('show why messages died, and replay them')
      .description('Show why messages are in the dead-letter queues, and replay them. The budgets pace their nudges.')
      .addOption(new Option('--queue <name>', 'only this queue').choices(DEAD_QUEUES))
      .option('--dry-run', 'only show them'),
    {
      notes: [
        'Even a dry run hides the dead letters while it reads them, which is why the reading right is not enough.',
      ],
      right: 'admin',
      json: '`[{queue, reason, messages, result, example?}]`. `result` is `replayed`, `replayable` or `invalid`',
      examples: ['redrive --dry-run', 'redrive --queue nudges-dead'],
    },
  ).action(redrive);
}

async function redrive(options: Options): Promise<void> {
  const call = connect(options);
  const groups: DeadLetterGroup[] = [];
  const progress = startProgress();
  try {
    for (const queue of options.queue ? [options.queue] : DEAD_QUEUES)
      groups.push(...(await redriveQueue(call, queue, options.dryRun === true, progress)));
  } finally {
    progress.done();
  }
  await show(options, groups, () =>
    tableOf(
      ['QUEUE', 'MESSAGES', 'RESULT', 'REASON', 'EXAMPLE'],
      groups.map(({ queue, messages, result, reason, example }) => [
        queue,
        messages,
        (result === 'invalid' ? bad : good)(result),
        reason,
        example,
      ]),
    ),
  );
  if (groups.length === 0) note('No dead letters found.');
  if (groups.some(({ result }) => result === 'invalid'))
    note('Invalid messages would only die again, so they stay on their queue until they expire or it is purged.');
}

type DeadQueue = InputOf<'redrive.count'>['queue'];

/** The dead letters of one queue that died for one reason. */
interface DeadLetterGroup {
  readonly queue: DeadQueue;
  readonly reason: string;
  readonly messages: number;
  /** `invalid` ones stay on their queue. */
  readonly result: 'replayed' | 'replayable' | 'invalid';
  /** A target or event that one of them concerns. */
  readonly example?: string;
}

/** Goes once through what a queue holds now, so a message that dies again meanwhile cannot keep it going. */
async function redriveQueue(
  call: Call,
  queue: DeadQueue,
  dryRun: boolean,
  progress: ProgressLine,
): Promise<DeadLetterGroup[]> {
  const { messages: total } = await call('redrive.count', { queue });
  const seen = new Map<string, DeadLetter>();
  try {
    while (seen.size < total) {
      const most = Math.min(total - seen.size, LIMITS.adminPageItems);
      const { messages } = await call('redrive.take', { queue, dryRun, most });
      const before = seen.size;
      for (const message of messages) seen.set(message.id, message);
      if (seen.size === before) break;
      progress.update(`${queue}: ${seen.size} of ${total}`);
    }
  } finally {
    const hidden = [...seen.values()].flatMap(({ receipt }) => receipt ?? []);
    for (const receipts of chunk(hidden, LIMITS.adminPageItems)) await call('redrive.release', { queue, receipts });
  }
  if (seen.size < total) {
    progress.done();
    // A FIFO queue hands out no further message of a group while an earlier one is hidden.
    const why =
      queue === DEAD_REPORTS && seen.size > 0
        ? 'behind those shown; it gives them out as the earlier ones are replayed'
        : 'hidden by a redrive that is running or was interrupted; look again in 5 minutes';
    warn(`${queue} may hold more, ${why}`);
  }
  return [...groupBy(seen.values(), ({ reason }) => reason).values()]
    .map((same): DeadLetterGroup => {
      const [{ reason, replayable, subject }] = same;
      const result = replayable ? (dryRun ? 'replayable' : 'replayed') : 'invalid';
      return { queue, reason, messages: same.length, result, example: subject };
    })
    .sort((a, b) => b.messages - a.messages);
}
