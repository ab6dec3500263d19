import * as z from 'zod/mini';
import { duration, listOf, section, text } from '../fields.ts';

const fieldPath = text.check(z.regex(/^[\w-]+(\.[\w-]+)*$/, 'expected a dotted path such as status.atProvider.status'));

const annotationKey = text.check(
  z.regex(/^([a-z0-9]([a-z0-9.-]*[a-z0-9])?\/)?[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?$/, 'expected an annotation key'),
);

const controllerProfile = z.strictObject({
  name: text,
  groups: z.array(text).check(z.minLength(1)),
  annotation: annotationKey,
  confirmation: z.optional(
    z.union([
      z.strictObject({ echo: fieldPath }),
      z.strictObject({ timestamp: fieldPath }),
      z.strictObject({ condition: text }),
    ]),
  ),
});

const assertion = z.strictObject({
  kind: text,
  assert: z.union([
    z.strictObject({ field: fieldPath, in: z.array(z.coerce.string().check(z.trim())).check(z.minLength(1)) }),
    z.strictObject({ condition: text }),
  ]),
});

const atLeastOneSecond = duration.check(z.refine((value) => value >= 1000, 'expected at least 1s'));
const budget = z.strictObject({ nudges: z.int().check(z.positive()), per: z.prefault(atLeastOneSecond, '1s') });

export type ControllerProfile = z.infer<typeof controllerProfile>;
export type Assertion = z.infer<typeof assertion>;
export type Budget = z.infer<typeof budget>;

const time = (byDefault: string) => z.prefault(duration, byDefault);

/** The settings that decide when, and how fast, a target is nudged. */
export const deliverySettings = {
  controllers: listOf(controllerProfile),
  assertions: listOf(assertion),
  budgets: section({
    enabled: z._default(z.boolean(), true),
    cluster: z.prefault(budget, { nudges: 20, per: '1s' }),
    owner: z.prefault(budget, { nudges: 3, per: '30s' }),
    service: z.prefault(budget, { nudges: 5, per: '1s' }),
    services: z._default(z.record(text.check(z.toLowerCase()), budget), {}),
  }),
  timing: section({
    clockMargin: time('2s'),
    firstGap: time('10s'),
    longestGap: time('10m'),
    followUp: time('30s'),
    firstCheck: time('30s'),
    checkFor: time('6h'),
    holdFor: time('1h'),
    confirmWithin: time('5m'),
    silentAfter: time('17m'),
    historyEvery: time('15m'),
    historyLag: time('15m'),
    explainsFor: time('10m'),
    retryFor: time('24h'),
  }),
};
