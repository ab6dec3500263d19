/** The commands that a plan prints. Each is whole for its cluster, so that none acts on kubectl's current context. */
import { flagWords, shellCommand } from '../../../shared/admin/commands.ts';
import type { NamedContext } from './contexts.ts';

export interface NextSteps {
  readonly connect: string;
  readonly check: string;
  /** Whether the cluster's name in these commands was made from its context's. */
  readonly isNameMadeUp: boolean;
}

/** How the cluster was read. */
interface Source {
  readonly kubeconfig?: string;
  readonly config?: string;
  readonly forwarded?: readonly string[];
  /** The name that chose among the keys of `providerConfigs`. */
  readonly cluster?: string;
}

/** Saved objects have no context, so their commands have words in capitals for the user to replace. */
export function nextStepsFor({ kubeconfig, config, forwarded, cluster }: Source, named?: NamedContext): NextSteps {
  const { name, context } = named ?? { name: cluster ?? 'NAME', context: 'CONTEXT' };
  const where = flagWords({ kubeconfig, context });
  const asBefore = flagWords({ config, cluster, forwarded: forwarded?.join(',') });
  return {
    connect: shellCommand('kubenudge', 'connect', name, ...where, '--manage-polls'),
    check: shellCommand('kubenudge', 'coverage', ...where, ...asBefore, '--check', '--standing-in'),
    isNameMadeUp: named?.isNameGiven === false,
  };
}
