import { type Command, InvalidArgumentError, Option } from 'commander';
import { DEFAULT_STAGE } from '../../infra/names.ts';
import type { Selector } from '../../shared/admin/inputs.ts';
import { InputError } from '../../shared/errors.ts';
import { duration } from '../../shared/fields.ts';
import type { PauseScope } from '../../shared/table/control.ts';
import { RETENTION } from '../../shared/table/items.ts';
import { type Help, withHelp } from '../help.ts';
import { warn } from '../output.ts';
import type { Destination } from './client.ts';

export interface AdminOptions extends Destination {
  readonly json?: boolean;
}

export type SelectorOptions = AdminOptions & Omit<Selector, 'resource'>;
type Scope = Pick<PauseScope, 'cluster' | 'account' | 'kind'>;
export type ScopeOptions = AdminOptions & Scope;
export type PauseOptions = ScopeOptions & SelectorOptions;

export const RESOURCE_HELP = 'an ARN, id, queue URL, DNS name, ARM id, key, bare name, or an object as kind/name';

/** Adds what every command that calls the admin function has: `--json`, the flags that name a stack, and its help. */
export const adminCommand = (command: Command, help: Help & Required<Pick<Help, 'right' | 'json'>>): Command =>
  withHelp(command, help)
    .option('--json', 'print the result as JSON')
    .optionsGroup('Which stack:')
    .option('--stage <name>', 'which of the stacks in an account and region', DEFAULT_STAGE)
    .option('--region <name>', "the stack's region (default: AWS_REGION, or else the profile's)")
    .option('--profile <name>', 'the AWS profile')
    .addOption(
      new Option('--endpoint <url>', 'the URL that `kubenudge local` printed, in place of a deployed stack').conflicts([
        'stage',
        'region',
        'profile',
      ]),
    )
    .optionsGroup('Options:');

export const withObjectFlags = (command: Command): Command =>
  command
    .option('--cluster <name>', 'only objects in this cluster')
    .option('-n, --namespace <name>', 'only objects in this namespace');

export const selectorOf = (resource: string, { cluster, namespace }: SelectorOptions): Selector => ({
  resource,
  cluster,
  namespace,
});

/** The arguments that select the same objects in another command. */
export const selectorWords = (resource: string, { cluster, namespace }: SelectorOptions): string[] => [
  resource,
  ...(cluster === undefined ? [] : ['--cluster', cluster]),
  ...(namespace === undefined ? [] : ['-n', namespace]),
];

export const withScopeFlags = (command: Command): Command =>
  command
    .option('--cluster <name>', 'only targets in this cluster')
    .option('--account <id>', 'only resources in this AWS account, Azure subscription or Google Cloud project')
    .option('--kind <kind>', 'only targets of this Kind or Kind.group; * matches anything');

export const scopeOf = ({ cluster, account, kind }: ScopeOptions): Scope => ({ cluster, account, kind });

/** Adds the argument and the flags that identify a pause, which `pause` and `resume` share. */
export const withPauseScope = (command: Command): Command =>
  withScopeFlags(command)
    .option('-n, --namespace <name>', 'only targets in this namespace')
    .argument('[resource]', RESOURCE_HELP);

export function pauseScopeOf(resource: string | undefined, options: PauseOptions): PauseScope {
  if (resource !== undefined && (options.account ?? options.kind) !== undefined)
    throw new InputError('a resource is narrowed by --cluster and --namespace, and not by --account or --kind');
  return { ...scopeOf(options), namespace: options.namespace };
}

export function parseDuration(text: string): number {
  const milliseconds = duration.safeParse(text).data;
  if (milliseconds === undefined) throw new InvalidArgumentError('Expected a duration with one unit, as in 90s or 5m.');
  return milliseconds;
}

export const timeoutOption = (byDefault: string): Option =>
  new Option('--timeout <duration>', 'how long to wait')
    .argParser(parseDuration)
    .default(parseDuration(byDefault), byDefault);

export interface PeriodOptions extends AdminOptions {
  /** In milliseconds. */
  readonly since: number;
}

export const sinceOption = (byDefault: string): Option =>
  new Option('--since <duration>', 'how far to look back, up to 7d')
    .argParser(parseDuration)
    .default(parseDuration(byDefault), byDefault);

export function warnIfPastHistory({ since }: PeriodOptions): void {
  if (since > RETENTION) warn('only the last seven days are kept');
}
