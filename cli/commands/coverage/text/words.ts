/** What the texts of `coverage` have in common. */
import { abridge, someOf } from '../../../../shared/abridge.ts';
import { meaningOf } from '../../../../shared/coverage/reasons.ts';
import { paint, plain } from '../../../output.ts';
import { needOf, type Obstacle } from '../obstacles.ts';
import type { Reads } from '../reads.ts';

export const NO_OBJECTS = 'No objects were found.';
export const ON_FEEDS =
  'Whether events arrive from each account and region was not checked; `kubenudge status` shows that.';
export const ON_READS = paint.dim(
  '* Computed, not measured: one read for each object and poll. One read is three or four cloud calls in the kinds that were measured.',
);

/** How much of a list is printed. A command, or YAML to apply, is never cut. */
export const SHOWN = { names: 5, lines: 20 };

export const IN_JSON = ', which --json lists';

/** `a, b, c, d, e and 275 more, which --json lists` */
export const someNames = (names: readonly string[]): string =>
  someOf(names, SHOWN.names) + (names.length > SHOWN.names ? IN_JSON : '');

/** The first lines of a list, and then one that counts the rest. */
export const someLines = (lines: readonly string[], most = SHOWN.lines): string[] =>
  abridge(lines, most).map((line, index) => (index < most ? line : line + IN_JSON));

export const { format: figure } = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });

export const section = (title: string, lines: readonly string[]): string =>
  [paint.bold(plain(title)), ...lines.map(plain)].join('\n  ');

export const nowAndAfter = ({ now, after }: Reads): string => `${figure(now)} now, ${figure(after)} after`;

/** A known gap has words of its own, which say more than those of its reason. */
export const meaningOfObstacle = ({ reason, about }: Obstacle): string | undefined =>
  reason === 'known-gap' ? about : meaningOf(reason);

export function describeObstacle(obstacle: Obstacle): string {
  const { reason, about } = obstacle;
  if (reason === 'not-listed') return `it could not be listed: ${about}`;
  if (reason === 'short-interval')
    return 'its poll-interval annotation is shorter than the flag, which can stop its polls for good';
  const need = needOf(obstacle);
  return need ? `it needs ${need}` : (meaningOfObstacle(obstacle) ?? reason);
}
