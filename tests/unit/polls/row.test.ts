import { expect, test } from 'vitest';
import { withWork } from '../../../shared/backlog/row.ts';
import { HOUR } from '../../../shared/clock.ts';
import { directNudge, pollChange } from '../../../shared/model/nudge.ts';

const target = { cluster: 'prod', apiVersion: 'sqs.aws.upbound.io/v1beta1', kind: 'Queue', name: 'orders' };
const key = { key: 'aws:sqs:orders' };
const purposesOf = (...work) => withWork([], work, 10).map(({ purpose }) => purpose);

test("a grant, which may be called off, does not take a wake-up's place, and a wake-up does not take a grant's", () => {
  const grant = pollChange(target, key, 12 * HOUR, 2);
  const wakeUpAt = (due) => directNudge('catch-up', target, key, 'sweep', due);
  expect(purposesOf(wakeUpAt(1), grant)).toEqual(['catch-up', 'grant']);
  expect(purposesOf(grant, wakeUpAt(3))).toEqual(['grant', 'catch-up']);
});

test('a withdrawal takes the place of an older grant', () => {
  expect(purposesOf(pollChange(target, key, 12 * HOUR, 1), pollChange(target, key, undefined, 2))).toEqual([
    'withdrawal',
  ]);
});
