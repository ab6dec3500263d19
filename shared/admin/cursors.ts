/** Where a request goes on from an earlier answer. Most cursors hold keys of the table, which fails on a malformed one. */
import * as z from 'zod/mini';
import { LIMITS } from '../limits.ts';
import { startOf } from '../table/journal.ts';
import { atMostBytes, instant } from './inputs.ts';

const EXPECTED = 'expected the cursor of an earlier answer';

const sortKey = z.string().check(z.minLength(1, EXPECTED), atMostBytes(LIMITS.cursorBytes, String));

/** A place in the journal: a time, and perhaps one entry of that time. */
const position = sortKey.check(z.regex(/^\d{15}(#|$)/, EXPECTED));

export const after = z.optional(sortKey);

export const routesCursor = z.optional(z.object({ cluster: z.string(), section: z.string(), after }));

/** The journal is read backwards, from `after` to `since`. */
export const changesCursor = z.optional(
  z
    .object({ since: instant, after: position, writes: z.array(z.tuple([z.string(), z.number()])) })
    .check(z.refine((cursor) => cursor.after > startOf(cursor.since), EXPECTED)),
);

export const tallyCursor = z.optional(z.object({ tallied: position, after: position }));

/** A `censusKey` or a `wokenKey`. */
export const readsCursor = z.optional(sortKey.check(z.regex(/^(census|woken)#/, EXPECTED)));
