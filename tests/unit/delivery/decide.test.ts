import { describe, expect, test } from 'vitest';
import { instanceObject, queueObject } from '../../../cli/local/sample.ts';
import { HOUR } from '../../../shared/clock.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { profileFor } from '../../../shared/controllers/profiles.ts';
import { decide } from '../../../shared/delivery/decide.ts';
import { formatToken } from '../../../shared/model/token.ts';
import { KINDS, objectOfKind, targetOfKind } from '../../support/kinds.ts';
import { ackCache, annotated, CROSSPLANE_ANNOTATION, conditions, database, withStatus } from '../../support/objects.ts';

const { config } = configFrom({});
const { clockMargin } = config.timing;
const DUE = 1_900_000_000_000;
const NOW = DUE + 60_000;
const nudge = {
  purpose: 'change',
  target: targetOfKind(KINDS.queue, 'any'),
  service: 'sqs',
  due: DUE,
  cause: 'e1',
  attempt: {},
};
const heldForAnHour = { attempt: { heldSince: NOW - HOUR } };
const orders = queueObject('orders');

/** The outcome if the nudge ends, and otherwise the action. */
function decided(object, changes = {}) {
  const decision = decide(config, { ...nudge, ...changes }, object, NOW);
  return decision.outcome ?? decision.action;
}

describe('a token', () => {
  const token = (writtenAt: number, due = 0, cause = 'other') => formatToken({ writtenAt, due, cause });

  test.each([
    ['that served this same nudge', token(DUE, DUE, 'e1'), 'already-sent'],
    ['that served another event which was due in the same millisecond', token(DUE, DUE), 'send'],
    ['written a margin after the nudge was due', token(DUE + clockMargin), 'already-sent'],
    ['written less than a margin after', token(DUE + clockMargin - 1), 'send'],
    ['from more than a margin in the future', token(NOW + clockMargin + 1), 'send'],
    ['that someone else wrote', new Date(NOW).toISOString(), 'send'],
  ])('%s: %s means %s', (_, text, expected) => {
    expect(decided(annotated(orders, { [CROSSPLANE_ANNOTATION]: text }))).toBe(expected);
  });

  test('written later does not stand in for a manual nudge', () => {
    expect(decided(annotated(orders, { [CROSSPLANE_ANNOTATION]: token(NOW) }), { purpose: 'manual' })).toBe('send');
  });
});

describe("Crossplane's create window", () => {
  const at = (second: number) => `2030-01-01T00:00:0${second}Z`;
  const creating = (steps) =>
    annotated(
      orders,
      Object.fromEntries(
        Object.entries(steps).map(([step, second]) => [`crossplane.io/external-create-${step}`, at(second)]),
      ),
    );

  test.each([
    [{ pending: 1 }, 'hold'],
    [{ pending: 1, succeeded: 1 }, 'send'],
    [{ pending: 1, failed: 2 }, 'send'],
    [{ failed: 1, pending: 2 }, 'hold'],
    [{ succeeded: 1, pending: 2 }, 'hold'],
  ])('with %j means %s', (steps, expected) => {
    expect(decided(creating(steps))).toBe(expected);
  });

  test('is never patched into: not by hand, and not at the time bound', () => {
    expect(decided(creating({ pending: 1 }), { purpose: 'manual' })).toBe('hold');
    expect(decided(creating({ pending: 1 }), heldForAnHour)).toBe('expired');
  });
});

describe('an ACK object in transition', () => {
  const modifying = (byType) => ackCache('cache', { status: 'modifying', conditions: conditions(byType) });

  test('is held only while its controller looks again by itself', () => {
    expect(decided(modifying({ 'ACK.ResourceSynced': 'False' }))).toBe('hold');
    expect(decided(modifying({ 'ACK.ResourceSynced': 'True' }))).toBe('send');
    expect(decided(modifying({ 'ACK.ResourceSynced': 'False', 'ACK.Terminal': 'True' }))).toBe('send');
  });

  test('is nudged anyway at the time bound', () => {
    expect(decided(modifying({ 'ACK.ResourceSynced': 'False' }), heldForAnHour)).toBe('send');
  });
});

describe('a check', () => {
  const ours = formatToken({ writtenAt: NOW - 30_000, due: DUE, cause: 'e1' });
  const check = (until = NOW + HOUR) => ({
    purpose: 'check',
    earlier: { token: ours, round: 0, until, statusDigest: 'another' },
  });
  const nudged = (object, token = ours) => annotated(object, { [CROSSPLANE_ANNOTATION]: token });

  test('nudges while the assertion is false, ends when it is true, and expires at its bound', () => {
    expect(decided(nudged(database('db', 'modifying')), check())).toBe('send');
    expect(decided(nudged(database('db', 'Available')), check())).toBe('settled');
    expect(decided(nudged(database('db', 'modifying')), check(NOW))).toBe('expired');
  });

  test('ends once a newer token has a chain of its own', () => {
    const newer = formatToken({ writtenAt: NOW - 1, due: DUE, cause: 'e2' });
    expect(decided(nudged(database('db', 'modifying'), newer), check())).toBe('superseded');
  });

  test('goes on if a stray copy of its own nudge has written the token again', () => {
    const copy = formatToken({ writtenAt: NOW - 1, due: DUE, cause: 'e1' });
    expect(decided(nudged(database('db', 'modifying'), copy), { ...check(), due: NOW })).toBe('send');
  });

  test('does not believe a status from before the controller looked', () => {
    expect(decided(withStatus(nudged(database('db', 'available')), { lastHandledReconcileAt: 'older' }), check())).toBe(
      'wait',
    );
  });

  test('goes by Ready where the provider does not report the field, and by nothing where no controller has been', () => {
    const instance = nudged(instanceObject('web', 'i-0123456789abcdef0'));
    expect(decided(withStatus(instance, { conditions: conditions({ Ready: 'False' }) }), check())).toBe('send');
    expect(decided(instance, check())).toBe('settled');
  });
});

test.each([
  ['empty management policies', { ...orders, spec: { forProvider: {}, managementPolicies: [] } }, 'paused'],
  ['an observe-only policy', { ...orders, spec: { forProvider: {}, managementPolicies: ['Observe'] } }, 'send'],
  ['spec.suspend, under Flux', objectOfKind(KINDS.kustomization, 'apps', { spec: { suspend: true } }), 'paused'],
])('an object with %s', (_, object, expected) => {
  expect(decided(object)).toBe(expected);
});

describe('the annotation', () => {
  test.each([
    ['sqs.aws.m.upbound.io/v1beta1', {}, 'crossplane.io/reconcile-requested-at'],
    ['db.example.org/v1', { forProvider: {} }, 'crossplane.io/reconcile-requested-at'],
    ['sqs.services.k8s.aws/v1alpha1', {}, 'kubenudge.io/reconcile-requested-at'],
    ['kustomize.toolkit.fluxcd.io/v1', {}, 'reconcile.fluxcd.io/requestedAt'],
    ['infra.contrib.fluxcd.io/v1alpha2', {}, 'reconcile.fluxcd.io/requestedAt'],
    ['external-secrets.io/v1', {}, 'external-secrets.io/force-sync'],
    ['db.example.org/v1', {}, 'kubenudge.io/reconcile-requested-at'],
  ])('of %s with spec %j is %s', (apiVersion, spec, annotation) => {
    expect(profileFor(config, { apiVersion, spec }).annotation).toBe(annotation);
  });

  test("of a user's profile comes before the built-in one", () => {
    const own = configFrom({
      controllers: [{ name: 'mine', groups: ['*.upbound.io'], annotation: 'example.org/wake' }],
    });
    expect(profileFor(own.config, orders).annotation).toBe('example.org/wake');
  });
});
