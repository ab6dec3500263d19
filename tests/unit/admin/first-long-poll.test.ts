import { expect, it } from 'vitest';
import { formatFirstLongPolls } from '../../../cli/admin/first-long-poll.ts';

const stack = { stackFlags: ['--stage', 'test'] };
const polls = (reasons: string[], more = {}) => ({
  ...{ long: 0, granting: 0, afterSeconds: 3600, ...more },
  short: reasons.map((reason) => ({ reason, objects: 1 })),
});
const cluster = { name: 'prod', managePolls: true, syncedAt: '2031-04-05T06:00:00.000Z', guard: { state: 'present' } };
const textFor = (more) => formatFirstLongPolls([{ ...cluster, ...more }], stack);

it.each([
  [{ polls: polls([]), syncedAt: undefined }, /waits:\n {2}for the first sync$/],
  [{ polls: polls(['feed-unproven']) }, /CloudTrail trail\n {2}and after that for polls.after \(1h\)$/],
  [{ polls: polls(['not-ready']), guard: { state: 'awaited' } }, /Ready\n.*polls.after.*\n {2}for the guard/],
  [
    { polls: polls(['feed-unheard', 'settling'], { firstAt: '2031-04-05T07:01:02.345Z' }) },
    /waits:\n.* at 2031-04-05T07:01:02Z [^\n]*$/,
  ],
  [
    { polls: polls(['settling', 'shadow']), shadow: true, guard: undefined },
    /waits:\n.*`kubenudge clusters add prod --no-shadow --stage test`$/,
  ],
  [{ managePolls: undefined }, /^Long polls are off. `kubenudge connect prod --manage-polls --stage test`/],
  [
    { managePolls: undefined, shadow: true },
    /^Long polls are off. `kubenudge connect prod --manage-polls --no-shadow /,
  ],
])('says what the first long poll waits for in a cluster with %j', (state, text) => {
  expect(textFor(state)).toMatch(text);
});

it('promises no long poll where waiting brings none, and says nothing once there is one', () => {
  expect(textFor({ polls: polls(['secret-reference']), guard: { state: 'awaited' } })).toBe('');
  expect(textFor({ polls: polls(['feed-unheard'], { long: 1 }) })).toBe('');
});
