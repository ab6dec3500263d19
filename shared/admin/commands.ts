/** Commands that are printed for an operator to paste into a shell. */

import type { Config } from '../config/schema.ts';
import { profileFor } from '../controllers/profiles.ts';
import type { Connection } from '../model/connection.ts';
import { kindId, type Target } from '../model/target.ts';
import { describeScope, type PauseScope } from '../table/control.ts';

const quoted = (word: string): string => (/^[\w@+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** Each word stays one word to a POSIX shell, whatever it holds. */
export const shellCommand = (...words: readonly string[]): string => words.map(quoted).join(' ');

/** `--flag value` for each value that is given. */
export const flagWords = (values: Readonly<Record<string, string | undefined>>): string[] =>
  Object.entries(values).flatMap(([flag, value]) => (value === undefined ? [] : [`--${flag}`, value]));

/** The flags by which the operator named a stack, such as `--stage test`. A pasted command needs them to reach it too. */
export interface NamedStack {
  readonly stackFlags: readonly string[];
}

/** A command of ours for that stack, between backticks, to stand in a sentence. */
export const inlineCommand = ({ stackFlags }: NamedStack, ...words: readonly string[]): string =>
  `\`${shellCommand('kubenudge', ...words, ...stackFlags)}\``;

export function kubectl(verb: string, target: Target, ...rest: readonly string[]): string {
  const namespace = target.namespace === undefined ? [] : ['-n', target.namespace];
  return shellCommand('kubectl', verb, `${kindId(target).toLowerCase()}/${target.name}`, ...namespace, ...rest);
}

/** The command that lifts exactly the pause of this scope. */
export function resumeCommand({ stackFlags }: NamedStack, scope: PauseScope): string {
  const { cluster, account, kind, namespace, name } = scope;
  if (name !== undefined) return shellCommand('kubenudge', 'resume', describeScope(scope), ...stackFlags);
  const flags = flagWords({ cluster, account, kind, namespace });
  return shellCommand('kubenudge', 'resume', ...flags, ...stackFlags);
}

/** The command that keeps a target's controller from reconciling it, if that controller has such a switch. */
export function stopCommand(config: Config, target: Target): string | undefined {
  const { name, suspendedBy } = profileFor(config, target);
  if (name === 'crossplane') return kubectl('annotate', target, '--overwrite', 'crossplane.io/paused=true');
  const patch = suspendedBy?.split('.').reduceRight<unknown>((value, field) => ({ [field]: value }), true);
  return patch === undefined ? undefined : kubectl('patch', target, '--type=merge', '-p', JSON.stringify(patch));
}

/** The flags by which `connect` and `clusters add` name a connection. */
export function connectionFlags(connection: Connection): string[] {
  switch (connection.type) {
    case 'eks':
      return [
        '--eks',
        connection.arn,
        ...(connection.roleArn ? ['--role-arn', connection.roleArn] : ['--no-role-arn']),
      ];
    case 'secret':
      return ['--secret', connection.secretId];
    case 'kubeconfig':
      return ['--context', connection.context];
    case 'worker':
      return ['--worker'];
  }
}
