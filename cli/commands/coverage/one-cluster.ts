/** `coverage` for one context, or for saved objects. */
import { collect } from '../../../shared/collections.ts';
import type { Config } from '../../../shared/config/schema.ts';
import { OperationError } from '../../../shared/errors.ts';
import { warnIfClusterIsNeeded } from '../../input/cluster.ts';
import { readObjects } from '../../input/objects.ts';
import { checkFiles } from '../../input/text.ts';
import { withCluster } from '../../kubernetes.ts';
import { paragraphs, print, printJson } from '../../output.ts';
import { startProgress } from '../../progress.ts';
import type { SurveyedKind } from './census.ts';
import { givenNameOf, type NamedContext } from './contexts.ts';
import { countUnlisted, findingsOf, type Options } from './findings.ts';
import { nextStepsFor } from './next-steps.ts';
import { type Survey, surveyCluster, surveyObjects } from './scan.ts';
import { formatCheck } from './text/check.ts';
import { formatCoverage } from './text/kinds.ts';
import { formatPlan } from './text/plan.ts';
import { printWarnings, warningsOn } from './warnings.ts';

/** Without a context, it reads the files of `--objects`. */
export async function coverOneCluster(
  named: NamedContext | undefined,
  options: Options,
  config: Config,
): Promise<void> {
  const { poll, forwarded } = options;
  const cluster = givenNameOf(named?.context, options.cluster);
  warnIfClusterIsNeeded(config, cluster);
  const warnings: string[] = [];
  const survey: Survey = { config, cluster, poll, forwarded, warn: (warning) => warnings.push(warning) };
  const kinds = await (named ? readCluster(named, options, survey) : readSaved(options, survey));
  const findings = findingsOf(kinds, options, config);
  const { plan, check } = findings;

  const steps = nextStepsFor({ ...options, cluster }, named);
  const text = () => paragraphs(plan ? formatPlan(plan, steps) : '', check ? formatCheck(check) : '');
  await (options.json ? printJson(findings) : print(text() || formatCoverage(findings)));
  printWarnings([...warningsOn(kinds, findings, options), ...warnings], options);

  const unlisted = countUnlisted(findings);
  if (unlisted > 0) throw new OperationError(`the report is incomplete: ${unlisted} of its kinds could not be listed`);
  if (check?.result === 'failed') throw new OperationError(`uncovered objects that poll slowly: ${check.slow.length}`);
}

async function readSaved({ objects: files = [] }: Options, survey: Survey): Promise<SurveyedKind[]> {
  checkFiles(files);
  return surveyObjects(await collect(readObjects(files)), survey);
}

async function readCluster(
  { context }: NamedContext,
  { kubeconfig }: Options,
  survey: Survey,
): Promise<SurveyedKind[]> {
  const progress = startProgress();
  const { kinds } = await withCluster({ kubeconfig, context }, (api) =>
    surveyCluster(api, survey, progress.update),
  ).finally(progress.done);
  return kinds;
}
