import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, totalmem } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { packageFile } from '../../cli/stack/files.ts';
import { chartOf } from './report/chart.ts';
import { time } from './report/format.ts';
import {
  CHART_FILE,
  conditionsOf,
  detailsOf,
  figuresOf,
  fillIn,
  findingsOf,
  PAGES,
  RESULTS_FILE,
  type Results,
  tableOf,
} from './report/page.ts';
import { buildPrograms, ENVIRONMENT } from './rig/programs.ts';
import { runRows } from './rig/schedule.ts';
import { ROWS } from './rows/index.ts';
import { SIZES } from './sizes.ts';

const options = new Command('npm run bench --')
  .description('Measures kubenudge beside its baselines, and writes the figures into the pages that show them.')
  .addOption(
    new Option('--size <size>', 'tiny is for CI, small for tuning').choices(Object.keys(SIZES)).default('full'),
  )
  .addOption(
    new Option('--rows <rows...>', 'measure only these, and keep the other figures').choices(Object.keys(ROWS)),
  )
  .option('--no-measure', 'only print the stored figures, and write the pages and the chart again')
  .option('--out <folder>', 'for the results, pages and chart (default: the checkout at full size, else dist/bench)')
  .option('--profile <folder>', 'leave a CPU profile of each function there')
  .parse()
  .opts();

Object.assign(process.env, ENVIRONMENT);
const root = options.out ?? packageFile(options.size === 'full' ? '.' : 'dist/bench');
const stored = join(root, RESULTS_FILE);
const results: Results = existsSync(stored) ? JSON.parse(readFileSync(stored, 'utf8')) : {};
const unmeasured = new Set<string>(options.measure ? (options.rows ?? Object.keys(ROWS)) : []);

function write(file: string, text: string) {
  mkdirSync(dirname(join(root, file)), { recursive: true });
  writeFileSync(join(root, file), text);
}

/**
 * Saves a row as soon as it ends. A row that fails keeps its earlier figures, because `kubenudge report` computes its
 * costs from this file. The pages then list that row under the conditions of its own run.
 */
function keep(name: string, result: Results[string]) {
  const rounded = (_, value) => (typeof value === 'number' ? Number(value.toFixed(3)) : value);
  results[name] = JSON.parse(JSON.stringify(result, rounded));
  write(RESULTS_FILE, `${JSON.stringify(results, undefined, 2)}\n`);
  unmeasured.delete(name);
}

async function measure() {
  const began = performance.now();
  const load = loadavg()[0].toFixed(1);
  using built = await buildPrograms(options.profile && resolve(options.profile));
  // The floor of a cold start depends on Node's version, so figures from another one would not be comparable.
  if (options.size !== 'tiny' && !built.node.startsWith('v24.')) {
    throw new Error(`Lambda runs the functions on Node 24, not ${built.node}. Set KUBENUDGE_NODE24 to its path.`);
  }
  const machine = `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const conditions =
    `Measured on ${new Date().toISOString().slice(0, 10)} at size \`${options.size}\`, on ${machine}, ` +
    `with the functions on Node ${built.node}. The load average before the run was ${load}.`;

  await runRows([...unmeasured], SIZES[options.size], built, ({ name, ms, figures, error }) => {
    if (figures) keep(name, { conditions, figures });
    const when = `after ${time(ms)}, ${time(performance.now() - began)} into the run`;
    console.error(error ? `${name} FAILED ${when}: ${error.message}` : `${name} ended ${when}`);
  });
}

function publish() {
  if (unmeasured.size > 0) {
    console.error(`Measure the rest with: npm run bench -- --size ${options.size} --rows ${[...unmeasured].join(' ')}`);
  }
  for (const page of PAGES) write(page, fillIn(readFileSync(packageFile(page), 'utf8'), results));
  const { drift, polling } = figuresOf(results);
  if (drift && polling) write(CHART_FILE, chartOf({ ...drift, polling }));
}

// A run that crashes or is interrupted still publishes the rows that it has measured.
process.once('exit', publish);
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));

if (options.measure) await measure();

const findings = findingsOf(results);
console.log([detailsOf(results), tableOf(findings), conditionsOf(results)].join('\n\n'));
if (unmeasured.size > 0 || findings.some(({ counted, met }) => counted && !met)) process.exitCode = 1;
