import * as z from 'zod/mini';
import { HOUR, SECOND } from '../clock.ts';
import { duration, section, text } from '../fields.ts';

/** Each object's own interval is up to a tenth shorter than this, and still has to lie within `POLL_BOUNDS`. */
const longPoll = duration.check(z.refine((value) => value >= HOUR && value <= 24 * HOUR, 'expected 1h to 24h'));

const providerPoll = duration.check(z.refine((value) => value >= SECOND, 'expected at least 1s'));

/** A kind without its group would match nothing. */
const kindPattern = text.check(
  z.refine((kind) => /[.*]/.test(kind), 'expected Kind.group or a pattern, as in Queue.sqs.aws.upbound.io or Queue.*'),
);

/** The settings of long polls, and of standing in for them. */
export const pollSettings = {
  polls: section({
    interval: z.prefault(longPoll, '12h'),
    kinds: z._default(z.array(kindPattern), ['*']),
    after: z.prefault(duration, '1h'),
    standInEvery: z.prefault(duration, '10m'),
    withdrawAfter: z.prefault(duration, '6h'),
    providerIntervals: z._default(z.record(text, providerPoll), {}),
  }),
};
