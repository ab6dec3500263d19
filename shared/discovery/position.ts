/** A worker sends a digest of each kind after every sync, and the hub compares it with its own to find lost reports. */
import { digest } from '../digest.ts';
import { type Cursor, positionOf } from '../model/scan.ts';

/** The digest of a failing kind has only its error, since a worker that has restarted cannot get a cursor for it. */
export const kindDigest = ({ cursor, error }: { cursor?: Cursor; error?: string }): string =>
  error === undefined ? positionOf(cursor) : digest(error);
