import ms from 'ms';
import { inlineCommand, type NamedStack } from '../../../shared/admin/commands.ts';
import { describeConnection, doubtful, good } from '../../admin/format.ts';
import { counted, paragraphs, plain, tableOf } from '../../output.ts';
import type { Planning } from './plan.ts';
import type { Step } from './step.ts';

const CHANGES = { add: good('add'), change: doubtful('change') };

export function formatPlan({ name, hub, context, connection }: Planning, steps: readonly Step[]): string {
  const heading = [
    `Cluster: ${name}, at the context ${context.name} (${context.server})`,
    `Stack:   stage ${hub.stage} in ${hub.account}, ${hub.region}`,
    `Way in:  ${describeConnection(connection)}`,
  ];
  const rows = steps.flatMap(({ change, what }) => (change === 'keep' ? [] : [[CHANGES[change], what]]));
  const kept = steps.length - rows.length;
  return paragraphs(
    heading.map(plain).join('\n'),
    tableOf(['CHANGE', 'WHAT'], rows),
    kept > 0 ? `Up to date: ${rows.length > 0 ? counted(kept, 'other thing') : 'everything'}.` : '',
  );
}

export function whatComesNext(stack: NamedStack, { name, options, registered, hub }: Planning): string {
  const again = (flag: string): string => inlineCommand(stack, 'connect', name, flag);
  if (options.shadow ?? registered?.shadow)
    return `${name} is connected in shadow mode, so nothing is patched until you run ${again('--no-shadow')}.`;
  if (!(options.managePolls ?? registered?.managePolls))
    return `${name} is connected. Its polls stay as they are until you run ${again('--manage-polls')}.`;
  const proof = `the guard has checked in, and the object and its feed have been healthy for ${ms(hub.config.polls.after)}`;
  return `${name} is connected. A covered object gets its long poll once ${proof}; ${inlineCommand(stack, 'status')} shows how far that is.`;
}
