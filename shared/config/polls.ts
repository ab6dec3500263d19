import * as z from 'zod/mini';
import { HOUR, SECOND } from '../clock.ts';
import { described, duration, section, text } from '../fields.ts';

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
    interval: described('The poll interval of a covered object, from 1h to 24h.', z.prefault(longPoll, '12h')),
    kinds: described(
      'The kinds that may get a long poll, as Kind.group; * matches anything.',
      z._default(z.array(kindPattern), ['*']),
    ),
    after: described(
      'How long an object has to be Ready, and its feeds live, before it gets a long poll.',
      z.prefault(duration, '1h'),
    ),
    standInEvery: described(
      'How often an object with a long poll is nudged while events may not reach it.',
      z.prefault(duration, '10m'),
    ),
    withdrawAfter: described(
      'How long a feed has to be out before its objects lose their long polls.',
      z.prefault(duration, '6h'),
    ),
    providerIntervals: described(
      "Each provider's own poll interval by its name, in place of what the cluster shows; * matches anything.",
      z._default(z.record(text, providerPoll), {}),
    ),
  }),
};
