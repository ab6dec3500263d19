/** The flags that `connect` shares with `clusters add` and `clusters manifests`. */
import { type Command, Option } from 'commander';
import { NODE_IMAGE } from '../../../infra/cluster/pod.ts';
import type { InputOf } from '../../../shared/admin/operations.ts';

export interface SettingOptions {
  readonly controllerRole?: string[] | false;
  readonly shadow?: boolean;
  readonly managePolls?: boolean;
  readonly events?: boolean;
  readonly leavePolls?: boolean;
}

/** The name of an IAM role may hold a comma, so only a comma before an ARN or a service account's address divides. */
const addRoles = (value: string, earlier: string[] | false = []): string[] => [
  ...(earlier || []),
  ...value.split(/,(?=\s*(?:arn:|[^,@]+@[^,]+\.gserviceaccount\.com))/),
];

const addGroups = (value: string, earlier: readonly string[] = []): string[] => [...earlier, ...value.split(',')];

export const withSettingFlags = (command: Command): Command =>
  command
    .option(
      '--controller-role <arn>',
      "a role of this cluster's controllers, whose writes earn few nudges; repeat it for each, since it replaces the earlier list",
      addRoles,
    )
    .option('--no-controller-role', 'forget the controller roles')
    .option('--shadow', 'decide and record, but patch nothing')
    .option('--no-shadow', 'leave shadow mode')
    .option('--manage-polls', 'give covered objects a long poll, and take it back when cover is lost')
    .option('--no-manage-polls', 'take all long polls back')
    .option('--events', 'record who changed an object, as a Kubernetes Event on it')
    .option('--no-events', 'record no Kubernetes Events')
    .option('--leave-polls', 'change the connection even if that may leave long polls in another cluster');

export function settingsOf(options: SettingOptions): Omit<InputOf<'clusters.add'>, 'name'> {
  const { controllerRole, shadow, managePolls, events, leavePolls } = options;
  return { controllerRoles: controllerRole === false ? [] : controllerRole, shadow, managePolls, events, leavePolls };
}

export const groupOption = (): Option =>
  new Option('--group <name>', 'an API group to grant; repeat it, or use commas').argParser(addGroups);

export const imageOption = (): Option =>
  new Option('--image <name>', `the Node image that the worker and the guard run on (default: ${NODE_IMAGE})`);
