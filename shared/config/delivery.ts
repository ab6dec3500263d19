import * as z from 'zod/mini';
import { described, duration, listOf, section, text } from '../fields.ts';

const fieldPath = text.check(z.regex(/^[\w-]+(\.[\w-]+)*$/, 'expected a dotted path such as status.atProvider.status'));

const annotationKey = text.check(
  z.regex(/^([a-z0-9]([a-z0-9.-]*[a-z0-9])?\/)?[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?$/, 'expected an annotation key'),
);

const controllerProfile = z.strictObject({
  name: text,
  groups: described('API groups that the controller serves; * matches anything.', z.array(text).check(z.minLength(1))),
  annotation: described('The annotation whose change wakes the controller.', annotationKey),
  confirmation: described(
    'How the controller shows that it woke: it copies the token to a field, or stamps a field or condition with the time.',
    z.optional(
      z.union([
        z.strictObject({ echo: fieldPath }),
        z.strictObject({ timestamp: fieldPath }),
        z.strictObject({ condition: text }),
      ]),
    ),
  ),
});

const assertion = z.strictObject({
  kind: described('Kind and API group, as Kind.group; * matches anything.', text),
  assert: described(
    'What settled means: a field that holds one of some values, or a condition that is True.',
    z.union([
      z.strictObject({ field: fieldPath, in: z.array(z.coerce.string().check(z.trim())).check(z.minLength(1)) }),
      z.strictObject({ condition: text }),
    ]),
  ),
});

const atLeastOneSecond = duration.check(z.refine((value) => value >= 1000, 'expected at least 1s'));
const budget = z.strictObject({ nudges: z.int().check(z.positive()), per: z.prefault(atLeastOneSecond, '1s') });

export type ControllerProfile = z.infer<typeof controllerProfile>;
export type Assertion = z.infer<typeof assertion>;
export type Budget = z.infer<typeof budget>;

const time = (description: string, byDefault: string) => described(description, z.prefault(duration, byDefault));

/** The settings that decide when, and how fast, a target is nudged. */
export const deliverySettings = {
  controllers: described('Controller profiles. They come before the built-in ones.', listOf(controllerProfile)),
  assertions: described('What settled means for a kind. They come before the built-in ones.', listOf(assertion)),
  budgets: section({
    enabled: z._default(z.boolean(), true),
    cluster: described('Nudges to one cluster.', z.prefault(budget, { nudges: 20 })),
    owner: described('Nudges to the children of one composite.', z.prefault(budget, { nudges: 3, per: '30s' })),
    service: described('Nudges for one service in one account.', z.prefault(budget, { nudges: 5 })),
    services: described(
      'Budgets of single services, such as route53 or azure. They come before the built-in ones.',
      z._default(z.record(text.check(z.toLowerCase()), budget), {}),
    ),
  }),
  timing: section({
    clockMargin: time('The most that any two clocks may differ, those of workers included.', '2s'),
    firstGap: time("The gap after a quiet target's nudge.", '10s'),
    longestGap: time('Where the gap stops doubling, and how long a target must be quiet to reset it.', '10m'),
    followUp: time('The wait before the second nudge for a service whose reads lag its writes.', '30s'),
    firstCheck: time('The wait before the first check of an assertion.', '30s'),
    checkFor: time('How long checks go on while an assertion stays false.', '6h'),
    holdFor: time('How long a nudge may be held.', '1h'),
    confirmWithin: time('How long a controller has to show that it woke.', '5m'),
    silentAfter: time('How long a feed may go without a heartbeat, or its canary, before it is in a gap.', '17m'),
    historyEvery: time("How often a feed's history is read for lost events. 0s turns that off.", '15m'),
    historyLag: time('The longest that a call takes to show in history.', '15m'),
    explainsFor: time(
      'How long an event, nudge or edit explains a correction. A correction is judged this long after it was made.',
      '10m',
    ),
    retryFor: time('How long a failing nudge is retried before it goes to the dead-letter queue.', '24h'),
  }),
};
