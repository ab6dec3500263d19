import { expect, test } from 'vitest';
import { afterResult, withWork } from '../../../shared/backlog/row.ts';
import { SECOND } from '../../../shared/clock.ts';
import { CATCH_UP, directNudge, newNudge, pollChange, readyAt } from '../../../shared/model/nudge.ts';
import { formatToken } from '../../../shared/model/token.ts';
import { KINDS, targetOfKind } from '../../support/kinds.ts';

const MARGIN = 2 * SECOND;
const NOW = 100 * SECOND;
const target = targetOfKind(KINDS.queue, 'orders');

const sweep = (due) => ({
  ...directNudge('catch-up', target, undefined, `sweep-${due}`, due * SECOND),
  ticket: `s${due}`,
});
const change = (due, caller = 'alice') => ({
  ...sweep(due),
  purpose: 'change',
  class: 'normal',
  cause: `event-${due}`,
  caller,
  ticket: `c${due}`,
});
const causes = (row) => row.map(({ cause }) => cause);
const handedOut = (nudge) => ({ ...nudge, attempt: { notBefore: NOW } });
const after = (row, nudge, result) => afterResult(row, handedOut(nudge), result, NOW, MARGIN);

test('a second change takes the place of the first, and keeps its position', () => {
  const [only, ...others] = withWork([change(1)], [change(50)], NOW);
  expect([only.cause, readyAt(only), others]).toEqual(['event-50', SECOND, []]);
});

test('a change goes on counting the failures of the one that it replaces, and is tried at once', () => {
  const failed = (nudge, count) => ({ ...nudge, attempt: { failure: { since: nudge.due, count, reason: 'timeout' } } });
  const [untried] = withWork([failed(change(1), 7)], [change(50)], NOW);
  expect([untried.attempt.failure, readyAt(untried)]).toMatchObject([{ count: 7, since: 50 * SECOND }, 50 * SECOND]);
  expect(withWork([failed(change(1), 7)], [failed(change(50), 1)], NOW)[0].attempt.failure.count).toBe(8);
});

test('the same work again, or older work, changes nothing', () => {
  const row = [change(50)];
  expect(withWork(row, [{ ...change(50), ticket: undefined }], NOW)[0]).toBe(row[0]);
  expect(causes(withWork(row, [change(1)], NOW))).toEqual(['event-50']);
});

test('a change that is not due yet does not put off one that is', () => {
  expect(causes(withWork([change(1)], [change(500)], NOW))).toEqual(['event-1', 'event-500']);
});

test('however many callers change a target, it keeps its oldest wake-up and the newest three', () => {
  const all = [1, 2, 3, 4, 5, 6].map((due) => change(due, `caller-${due}`));
  expect(causes(withWork([], all, NOW))).toEqual(['event-1', 'event-4', 'event-5', 'event-6']);
});

test('a withdrawal takes the place of a grant', () => {
  const row = withWork([pollChange(target, undefined, 1000, 1)], [pollChange(target, undefined, undefined, 2)], NOW);
  expect(row.map(({ purpose }) => purpose)).toEqual(['withdrawal']);
});

test('one patch ends all that was due a margin before it, but no manual nudge and no change of the interval', () => {
  const manual = directNudge('manual', target, undefined, 'manual', 0);
  const check = newNudge({
    ...change(130),
    purpose: 'check',
    cause: 'check',
    earlier: { token: formatToken({ writtenAt: 0, due: 0, cause: 'e' }) },
  });
  const row = [
    change(1),
    change(2, 'bob'),
    sweep(3),
    check,
    change(99, 'carol'),
    manual,
    pollChange(target, undefined, 1000, 1),
  ];
  expect(causes(after(row, change(1), { outcome: 'sent' }))).toEqual(['event-99', 'manual', 'poll-grant']);
});

test('a withdrawal does the work of a sweep, but not that of a change', () => {
  const withdrawal = pollChange(target, undefined, undefined, 1);
  expect(causes(after([withdrawal, sweep(2), change(3)], withdrawal, { outcome: 'sent' }))).toEqual(['event-3']);
});

test("no patch ends work whose next steps it does not bring: discovery's check, or the follow-up of an IAM change", () => {
  const withdrawal = pollChange(target, undefined, undefined, 1);
  const unsettled = directNudge('catch-up', target, undefined, CATCH_UP, 2);
  expect(after([withdrawal, unsettled], withdrawal, { outcome: 'sent' })).toEqual([unsettled]);
  const lagging = { ...change(3), service: 'iam' };
  expect(after([sweep(2), lagging], sweep(2), { outcome: 'sent' })).toEqual([lagging]);
});

test('a row is not cleared if its target has changed while the nudge was out', () => {
  const row = withWork([change(1)], [change(99)], NOW);
  expect(causes(after(row, change(1), { outcome: 'sent' }))).toEqual(['event-99']);
});

test('a result that puts work off counts once, and not at all once the work has ended', () => {
  const result = { outcome: 'retrying', next: newNudge(change(1), NOW + SECOND) };
  const row = after([change(1)], change(1), result).map((each) => ({ ...each, ticket: 'second' }));
  expect(row.map(readyAt)).toEqual([NOW + SECOND]);
  expect(after(row, change(1), result)).toBe(row);
  expect(after([], change(1), result)).toEqual([]);
});
