/** The file that `routes export` writes and `routes import` reads. */

import { chunk, sortBy } from 'es-toolkit';
import { stringify } from 'yaml';
import * as z from 'zod/mini';
import { type RouteEntry, routeEntry } from '../../../shared/admin/inputs.ts';
import type { RouteView } from '../../../shared/admin/views.ts';
import { longList } from '../../../shared/fields.ts';
import { targetId } from '../../../shared/model/target.ts';
import { formatVersion, parseExport } from '../../admin/export-file.ts';

const VERSION = 1;

const HEADER = '# Manual routes of kubenudge. Apply them with `kubenudge routes import`.';

/** `routes` has to be there even if empty, so that a file which was cut short cannot prune everything. */
const routesFile = z.strictObject({
  version: formatVersion(VERSION),
  routes: longList(routeEntry, 'expected a list of routes, or [] for none'),
});

/** What tells one manual route from another, and their order in a file. */
export const routeId = ({ target, key }: RouteView): string => `${targetId(target)} ${key}`;

/** Sorts by code unit, so that the order is the same in every locale. */
export const sortRoutes = (routes: readonly RouteView[]): RouteView[] => sortBy(routes, [routeId]);

function entryOf({ key, account, region, target, addedBy, addedAt }: RouteView): RouteEntry {
  const { cluster, apiVersion, kind, plural, namespace, name } = target;
  return { resource: key, account, region, cluster, apiVersion, kind, plural, namespace, name, addedBy, addedAt };
}

/** The same routes always give the same document: it has no time of export, and nothing that discovery changes. */
export const documentOf = (routes: readonly RouteView[]) => ({
  version: VERSION,
  routes: sortRoutes(routes).map(entryOf),
});

/** The `yaml` package builds a syntax tree of all its input, so routes are written in batches to save memory. */
const WRITTEN_TOGETHER = 500;

export function formatRoutesFile(all: readonly RouteView[]): string {
  const { version, routes } = documentOf(all);
  const [first = [], ...rest] = chunk(routes, WRITTEN_TOGETHER);
  const write = (document: object): string => stringify(document, { lineWidth: 0 });
  const more = rest.map((some) => write({ routes: some }).replace('routes:\n', ''));
  return [`${HEADER}\n`, write({ version, routes: first }), ...more].join('').trimEnd();
}

export const parseRoutesFile = (text: string, origin: string): RouteEntry[] =>
  parseExport(routesFile, text, { origin, version: VERSION, command: 'routes export' }).routes;
