import { stringify } from 'csv-stringify/sync';
import type { ChangeView } from '../../../shared/admin/views.ts';
import { parseFeedId } from '../../../shared/model/feed.ts';
import { kindId } from '../../../shared/model/target.ts';
import { plain } from '../../output.ts';

type Cell = string | number | undefined;

/** A spreadsheet runs a cell that starts like a formula, even after spaces. Some also split a line at semicolons. */
const asText = (text: string): string =>
  plain(text)
    .trimStart()
    .replace(/;(?=[\s"]*[=+@-])/g, ";'");

/** Lines of CSV, with no line end after the last. */
export const csvOf = (rows: readonly (readonly Cell[])[]): string =>
  stringify([...rows], { escape_formulas: true, eof: false, cast: { string: asText } });

export const CSV_COLUMNS: Readonly<Record<string, (change: ChangeView) => Cell>> = {
  changedAt: ({ changedAt }) => changedAt,
  caller: ({ caller }) => caller,
  via: ({ via }) => via,
  action: ({ action }) => action,
  cluster: ({ target }) => target.cluster,
  kind: ({ target }) => kindId(target),
  namespace: ({ target }) => target.namespace,
  name: ({ target }) => target.name,
  outcome: ({ outcome }) => outcome,
  correctedAt: ({ correctedAt }) => correctedAt,
  account: ({ feed }) => parseFeedId(feed).account,
  region: ({ feed }) => parseFeedId(feed).region,
  principal: ({ principal }) => principal,
  session: ({ session }) => session,
  sourceIdentity: ({ sourceIdentity }) => sourceIdentity,
  arrivedAt: ({ arrivedAt }) => arrivedAt,
  id: ({ id }) => id,
  recovered: ({ recovered }) => String(recovered),
};
