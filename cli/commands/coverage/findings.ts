/** All that `coverage` says of one cluster, or of saved objects. No I/O. */
import type { Config } from '../../../shared/config/schema.ts';
import { fitsKind } from '../../../shared/model/target.ts';
import { assess, type Coverage } from './assess.ts';
import type { SurveyedKind } from './census.ts';
import { type Check, check } from './check.ts';
import type { ContextOptions } from './contexts.ts';
import { type ProviderPlan, plan, stoodInToday } from './plan.ts';
import type { Survey } from './scan.ts';

export interface Options extends ContextOptions, Pick<Survey, 'poll' | 'forwarded'> {
  readonly kubeconfig?: string;
  readonly objects?: readonly string[];
  readonly targetPoll: number;
  readonly plan?: boolean;
  readonly check?: boolean;
  readonly standingIn?: boolean;
  readonly config?: string;
  readonly json?: boolean;
}

/** What `coverage --json` prints for one context. */
export interface Findings extends Coverage {
  readonly plan?: readonly ProviderPlan[];
  readonly check?: Check;
}

export function findingsOf(kinds: readonly SurveyedKind[], options: Options, config: Config): Findings {
  const { targetPoll, standingIn } = options;
  // A provider's flag also slows the kinds in `exclude.kinds`, so the plan and the check have to show them.
  const showsExcluded = Boolean(options.objects || options.plan || options.check);
  return {
    ...assess(kinds, targetPoll, (kind) => showsExcluded || !fitsKind(config.exclude.kinds, kind), config),
    plan: options.plan ? plan(kinds, targetPoll, config) : undefined,
    check: options.check ? check(kinds, standingIn ? stoodInToday(kinds, config) : undefined) : undefined,
  };
}

export const countUnlisted = ({ kinds }: Findings): number => kinds.filter(({ error }) => error).length;
