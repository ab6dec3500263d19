import { type Command, Option } from 'commander';
import { uniqBy } from 'es-toolkit';
import { kubectl } from '../../../shared/admin/commands.ts';
import type { RouteView } from '../../../shared/admin/views.ts';
import { OperationError } from '../../../shared/errors.ts';
import { targetId } from '../../../shared/model/target.ts';
import { connect } from '../../admin/client.ts';
import { routesTable, show } from '../../admin/format.ts';
import {
  adminCommand,
  RESOURCE_HELP,
  type ScopeOptions,
  type SelectorOptions,
  scopeOf,
  selectorOf,
  timeoutOption,
  withObjectFlags,
  withScopeFlags,
} from '../../admin/options.ts';
import { counted, note, plain, warn } from '../../output.ts';
import { syncRoutes } from './sync.ts';
import { exportRoutes, fetchRoutes, importRoutes } from './transfer.ts';

export function register(program: Command): void {
  const routes = program
    .command('routes')
    .summary('show and change the routing table')
    .description('The routing table. A route leads from a cloud resource to an object that a change to it wakes.');

  adminCommand(
    withScopeFlags(routes.command('list').description('list routes')).addOption(
      new Option('--origin <origin>', 'only routes that came about this way').choices(['discovered', 'manual']),
    ),
    {
      notes: ['`--account` leaves out the routes whose account is unknown.'],
      right: 'reading',
      json: '`Route[]`',
      examples: ['routes list --cluster prod --kind queues', 'routes list --origin manual --json'],
    },
  ).action(list);

  adminCommand(
    withObjectFlags(routes.command('get').description('show the routes of one resource or object')).argument(
      '<resource>',
      RESOURCE_HELP,
    ),
    {
      right: 'reading',
      exit: 'If there is no route, it says why and exits with 1.',
      json: '`Route[]`',
      examples: [
        'routes get arn:aws:sqs:eu-west-1:111122223333:orders',
        'routes get www.example.com',
        'routes get instance/web --cluster prod',
      ],
    },
  ).action(get);

  adminCommand(
    withObjectFlags(routes.command('add'))
      .summary('add a manual route')
      .description('Have changes to a resource wake an object, which has to exist. Discovery leaves the route alone.')
      .argument('<resource>', RESOURCE_HELP)
      .argument('<target>', 'the object to wake, as kind/name'),
    {
      notes: ['`--cluster` and `--namespace` say where the object is.'],
      right: 'admin',
      json: '`{routes: Route[], warnings}`',
      examples: [
        'routes add arn:aws:s3:::app-config kustomization/apps -n flux-system --cluster prod',
        'routes add aws:secretsmanager:db-password externalsecret/db -n shop',
      ],
    },
  ).action(add);

  adminCommand(
    withObjectFlags(routes.command('remove').description('remove manual routes'))
      .argument('<resource>', RESOURCE_HELP)
      .argument('[target]', 'which object, as kind/name, if the resource has manual routes to several'),
    {
      right: 'admin',
      exit: 'Discovered routes are kept, and it exits with 1 if it finds only those.',
      json: '`{removed: Route[], kept: Route[]}`',
      examples: ['routes remove arn:aws:s3:::app-config', 'routes remove kustomization/apps -n flux-system'],
    },
  ).action(remove);

  adminCommand(
    routes
      .command('export')
      .summary('print the manual routes as a file for Git')
      .description('Print the manual routes as YAML. Discovered ones are left out, since a sync brings them back.')
      .option('--cluster <name>', 'only those of this cluster'),
    {
      right: 'reading',
      json: 'the same file as JSON',
      examples: ['routes export > routes.yaml'],
    },
  ).action(exportRoutes);

  adminCommand(
    routes
      .command('import')
      .summary('make the manual routes agree with a file')
      .description('Check a whole file of manual routes, apply it, and show what changed. It is safe to run again.')
      .argument('<file>', 'as `routes export` prints it; - is standard input')
      .option('--dry-run', 'only show what would change')
      .option('--prune', 'also remove the manual routes that the file does not have')
      .option('--cluster <name>', 'import and prune in this cluster only'),
    {
      notes: ['With only the reading right it reaches no cluster, and says that it goes by the table alone.'],
      right: 'reading for a dry run',
      json: '`{dryRun, added: Route[], changed: [{from, to}], removed: Route[], unchanged, kept, warnings}`',
      examples: ['routes import routes.yaml --prune --dry-run', 'routes import routes.yaml --prune'],
    },
  ).action(importRoutes);

  adminCommand(
    routes
      .command('sync')
      .summary('run discovery now, and wait for it')
      .description('Run discovery now, as the stack does every minute, and wait for it.')
      .option('--cluster <name>', 'only this cluster')
      .option('--rebuild', 'write every discovered route afresh, and nudge nothing')
      .addOption(timeoutOption('15m')),
    {
      notes: ['It lists every kind afresh.'],
      right: 'admin',
      exit: 'It exits with 1 if a kind fails or the time runs out.',
      json: '`[{cluster, state, kinds, listedKinds, objects, routes, error?, failingKinds}]`. `state` is `synced`, `failed` or `running`',
      examples: ['routes sync', 'routes sync --cluster prod --rebuild'],
    },
  ).action(syncRoutes);
}

async function list(options: ScopeOptions & Partial<Pick<RouteView, 'origin'>>): Promise<void> {
  const routes = await fetchRoutes(connect(options), { ...scopeOf(options), origin: options.origin });
  await show(options, routes, () => routesTable(routes));
  if (routes.length === 0) note('No routes found.');
}

async function get(resource: string, options: SelectorOptions): Promise<void> {
  const call = connect(options);
  let page = await call('routes.get', selectorOf(resource, options));
  let { routes } = page;
  while (page.after !== undefined) {
    page = await call('routes.get', { ...selectorOf(resource, options), after: page.after });
    routes = routes.concat(page.routes);
  }
  await show(options, routes, () => routesTable(routes));
  if (routes.length === 0) throw new OperationError([`${resource} has no route:`, ...page.reasons].join('\n  '));
}

async function add(resource: string, target: string, options: SelectorOptions): Promise<void> {
  const result = await connect(options)('routes.add', { ...selectorOf(resource, options), target });
  for (const warning of result.warnings) warn(warning);
  await show(options, result, () => routesTable(result.routes));
}

const howToExclude = ({ target }: RouteView): string =>
  `  in ${target.cluster}: ${kubectl('annotate', target, 'kubenudge.io/ignore=true')}`;

async function remove(resource: string, target: string | undefined, options: SelectorOptions): Promise<void> {
  const result = await connect(options)('routes.remove', { ...selectorOf(resource, options), target });
  const { removed, kept } = result;
  await show(options, result, () =>
    removed.map((route) => plain(`removed ${route.key} -> ${targetId(route.target)}`)).join('\n'),
  );
  if (kept.length === 0) return;
  const advice = [
    `kept ${counted(kept.length, 'discovered route')}, which would come back with the next sync.`,
    'To have an object left alone, add its kind, namespace or account to `exclude` in kubenudge.yaml, or annotate it:',
    ...uniqBy(kept, (route) => targetId(route.target)).map(howToExclude),
  ].join('\n');
  if (removed.length === 0) throw new OperationError(advice);
  note(advice);
}
