/** What `coverage` says of one cluster on standard error. With `--json`, none of it is cut. */
import { uniq } from 'es-toolkit';
import { someOf } from '../../../shared/abridge.ts';
import { warn } from '../../output.ts';
import type { SurveyedKind } from './census.ts';
import type { Findings, Options } from './findings.ts';
import { IN_JSON, someLines } from './text/words.ts';

const KEYS_SHOWN = 50;
const WARNINGS_SHOWN = 10;

/** The warning about unknown accounts. It names each key to set, since a namespace's ProviderConfig needs its own. */
function adviceOnAccounts(kinds: readonly SurveyedKind[], most: number): string {
  const unplaced = kinds
    .flatMap(({ objects }) => objects)
    .filter(({ obstacles }) => obstacles.some(({ reason }) => reason === 'unknown-account'));
  const keys = uniq(unplaced.flatMap(({ providerConfig }) => providerConfig ?? [])).sort();
  const problem = `the account of ${unplaced.length} of these objects is unknown, so a namesake in any account wakes them, and they are not covered.`;
  if (keys.length === 0) return problem;
  const rest = keys.length > most ? IN_JSON : '';
  return `${problem} These ProviderConfigs show no role or project, so give each its account under providerConfigs: ${someOf(keys, most)}${rest}. A key holds in every cluster, unless it is written CLUSTER:KEY.`;
}

export const warningsOn = (
  kinds: readonly SurveyedKind[],
  { check, totals }: Findings,
  { json }: Options,
): string[] => [
  ...(check && kinds.length === 0 ? ['no objects were found, so nothing was checked'] : []),
  ...(totals.unknownAccount > 0 ? [adviceOnAccounts(kinds, json ? Number.POSITIVE_INFINITY : KEYS_SHOWN)] : []),
];

export function printWarnings(warnings: readonly string[], { json }: Options, prefix = ''): void {
  for (const warning of json ? warnings : someLines(warnings, WARNINGS_SHOWN)) warn(prefix + warning);
}
