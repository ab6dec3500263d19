/** One cluster's check as text. */
import { andMore } from '../../../../shared/abridge.ts';
import { formatAssumed } from '../../../assumed-intervals.ts';
import { counted, formatInterval, paragraphs, plain, tableOf } from '../../../output.ts';
import type { Check } from '../check.ts';
import { describeObstacle, IN_JSON, ON_FEEDS, SHOWN, someLines } from './words.ts';

export function formatCheck(check: Check, footnotes: readonly string[] = [ON_FEEDS]): string {
  const { stoodIn, assumedIntervals, gated } = check;
  const gates = gated.map(
    (name) => `Whether ${plain(name)} has the feature gate that lets it be woken was not checked.`,
  );
  return paragraphs(
    stoodIn > 0
      ? `The stack is to stand in for ${counted(stoodIn, 'uncovered object')}. Whether it does was not checked; \`kubenudge status\` shows that.`
      : '',
    formatResult(check),
    formatAssumed(assumedIntervals),
    [...someLines(gates, SHOWN.names), ...footnotes].join('\n'),
  );
}

function formatResult({ result, slow, stoodIn, assumedIntervals }: Check): string {
  if (result === 'incomplete') return 'Some kinds could not be checked.';
  if (result === 'passed') {
    const proviso = assumedIntervals.length > 0 ? ', if what is assumed below holds' : '';
    return `No ${stoodIn > 0 ? 'other ' : ''}uncovered object polls slowly${proviso}.`;
  }
  const rows = slow.slice(0, SHOWN.lines).map((each) => {
    const poll = `${formatInterval(Math.round(each.pollSeconds / 60) * 60)}, by its ${each.setBy}`;
    return [each.kind, each.object, poll, `${each.reason}: ${describeObstacle(each)}`];
  });
  const rest = slow.length > rows.length ? `\n${andMore(slow.length - rows.length)}${IN_JSON}` : '';
  return tableOf(['KIND', 'OBJECT', 'POLL', 'NOT COVERED'], rows) + rest;
}
