/** Splits a scan's report, which can be larger than an SQS message. */
import type { Cursor, Report } from '../shared/model/scan.ts';

/** Leaves room for the rest of a message within the 256 KiB that every SQS queue takes. */
const PART_BYTES = 200 * 1024;

type Contents = Pick<Report, 'found' | 'deleted'>;

/** Halves until each part fits, or is down to one object, which its limit on keys keeps small enough. */
function divide({ found, deleted }: Contents, bytes: number): Contents[] {
  const count = found.length + deleted.length;
  if (count <= 1 || Buffer.byteLength(JSON.stringify([found, deleted])) <= bytes) return [{ found, deleted }];
  const half = Math.floor(count / 2);
  const rest = Math.max(half - found.length, 0);
  return [
    ...divide({ found: found.slice(0, half), deleted: deleted.slice(0, rest) }, bytes),
    ...divide({ found: found.slice(half), deleted: deleted.slice(rest) }, bytes),
  ];
}

/**
 * The cursor of any part but the last. A scan cannot resume in the middle of a report, so this cursor names a listing
 * whose earlier pages do not exist, and whoever resumes from it has to list afresh. The index gives each part a
 * position of its own, by which the hub notices a lost part.
 */
const midReportCursor = ({ cursor, page }: Report, index: number): Cursor => ({
  ...cursor,
  listing: { id: `part-of-${page?.listing ?? 'watch'}`, index: index + 1, next: '' },
});

/**
 * Splits a report into parts that each fit a message. `previous` is the cursor of the part that was sent last. The
 * parts of a page become pages of their own, numbered on from there, so the hub still prunes only when it has them all.
 */
export function splitReport(report: Report, previous: Cursor | undefined, bytes = PART_BYTES): Report[] {
  const { kind, page, cursor } = report;
  const first = page && previous?.listing?.id === page.listing ? previous.listing.index : (page?.index ?? 0);
  return divide(report, bytes).map((contents, n, parts) => {
    const index = first + n;
    const last = n === parts.length - 1;
    const listing = cursor.listing && { ...cursor.listing, index: index + 1 };
    return {
      kind,
      ...contents,
      page: page && { listing: page.listing, index, last: page.last && last },
      cursor: last ? { ...cursor, listing } : midReportCursor(report, index),
    };
  });
}
