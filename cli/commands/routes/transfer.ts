/** `routes list`, `export` and `import`: the commands that move routes by the page. */

import { chunk } from 'es-toolkit';
import type { InputOf } from '../../../shared/admin/operations.ts';
import type { RouteView } from '../../../shared/admin/views.ts';
import { parseInput, refusal } from '../../../shared/errors.ts';
import { clusterName } from '../../../shared/fields.ts';
import { LIMITS } from '../../../shared/limits.ts';
import { targetId } from '../../../shared/model/target.ts';
import { type Call, connect } from '../../admin/client.ts';
import { show } from '../../admin/format.ts';
import type { AdminOptions } from '../../admin/options.ts';
import { nameOf, readText } from '../../input/text.ts';
import { counted, note, paint, plain, print, printJson, warn } from '../../output.ts';
import { startProgress } from '../../progress.ts';
import { documentOf, formatRoutesFile, parseRoutesFile } from './file.ts';
import { type Plan, planImport } from './plan.ts';

/** An entry can stand for a few routes, and costs a read of its target. */
const ENTRIES_PER_CALL = LIMITS.adminPageItems / 5;

interface ExportOptions extends AdminOptions {
  readonly cluster?: string;
}

interface ImportOptions extends ExportOptions {
  readonly dryRun?: boolean;
  readonly prune?: boolean;
}

export async function fetchRoutes(call: Call, filter: InputOf<'routes.list'>): Promise<RouteView[]> {
  const routes: RouteView[] = [];
  const progress = startProgress();
  let { cursor } = filter;
  try {
    do {
      const page = await call('routes.list', { ...filter, cursor });
      routes.push(...page.routes);
      progress.update(`read ${counted(routes.length, 'route')}`);
      cursor = page.cursor;
    } while (cursor);
    return routes;
  } finally {
    progress.done();
  }
}

export async function exportRoutes(options: ExportOptions): Promise<void> {
  const routes = await fetchRoutes(connect(options), { cluster: options.cluster, origin: 'manual' });
  // `show` would hold the document for JSON in memory while the YAML is written.
  await (options.json ? printJson(documentOf(routes)) : print(formatRoutesFile(routes)));
}

/** The routes that a file's entries stand for. If any entry is wrong, it throws with the problems of all. */
async function resolveFile(call: Call, file: string, cluster: string | undefined) {
  const origin = nameOf(file);
  const entries = parseRoutesFile(await readText(file), origin);
  const chosen = [...entries.entries()].filter(([, entry]) => entry.cluster === (cluster ?? entry.cluster));
  const routes: RouteView[] = [];
  const problems: string[] = [];
  const warnings = new Set<string>();
  for (const page of chunk(chosen, ENTRIES_PER_CALL)) {
    const resolved = await call('routes.resolve', { entries: page.map(([, entry]) => entry) });
    for (const [at, { routes: own, problem, warning }] of resolved.entries.entries()) {
      routes.push(...own);
      if (problem) problems.push(`routes[${page[at]?.[0]}]: ${problem}`);
      if (warning) warnings.add(warning);
    }
  }
  if (problems.length > 0) throw refusal(`${origin} is not valid, so nothing was changed:`, problems);
  return { routes, warnings: [...warnings] };
}

function lineOf({ key, account, region, target }: RouteView): string {
  const place = [account, region].filter(Boolean).join(' ');
  return plain(`${key}${place && ` (${place})`} -> ${targetId(target)} (${target.apiVersion})`);
}

const diffOf = ({ added, changed, removed }: Plan): string[] => [
  ...added.map((route) => paint.green(`+ ${lineOf(route)}`)),
  ...changed.map(({ from, to }) =>
    paint.yellow(`~ ${lineOf(to)}\n  was ${from.incomplete ? 'incomplete' : lineOf(from)}`),
  ),
  ...removed.map((route) => paint.red(`- ${lineOf(route)}`)),
];

export async function importRoutes(file: string, options: ImportOptions): Promise<void> {
  const { dryRun = false, prune = false } = options;
  const cluster = options.cluster === undefined ? undefined : parseInput(clusterName, options.cluster, '--cluster');
  const call = connect(options);
  const { routes, warnings } = await resolveFile(call, file, cluster);
  const plan = planImport(await fetchRoutes(call, { cluster, origin: 'manual' }), routes, prune);
  for (const warning of warnings) warn(warning);

  // Removals come last, so that an import which is interrupted has left no resource with fewer routes than it had.
  if (!dryRun) {
    for (const put of chunk([...plan.added, ...plan.changed.map(({ to }) => to)], LIMITS.adminPageItems))
      await call('routes.write', { put, remove: [] });
    for (const remove of chunk(plan.removed, LIMITS.adminPageItems)) await call('routes.write', { put: [], remove });
  }
  const { added, changed, removed, unchanged, kept } = plan;
  const summary = `${added.length} added, ${changed.length} changed, ${removed.length} removed, ${unchanged} unchanged`;
  await show(options, { dryRun, ...plan, warnings }, () =>
    [...diffOf(plan), dryRun ? `${summary} (dry run: nothing was written)` : summary].join('\n'),
  );
  if (kept > 0) note(`kept ${counted(kept, 'manual route')} that the file does not have; --prune removes such routes`);
}
