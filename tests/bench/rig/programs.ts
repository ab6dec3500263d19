import { execFileSync } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { localFunctionName } from '../../../cli/local/functions.ts';
import { BUNDLE_OPTIONS, buildBundle, functionOptions, lazyBuiltins } from '../../../cli/stack/bundle.ts';
import { LOCAL } from '../../../shared/runtime/local.ts';
import { FUNCTION_TIMEOUTS, SETTINGS_FILE } from '../../../shared/runtime/stack.ts';
import { startChild } from './child.ts';

/** A child gets this and no more, so no SDK can find a profile, a metadata service or real AWS. */
export const ENVIRONMENT = {
  AWS_ACCESS_KEY_ID: 'local',
  AWS_SECRET_ACCESS_KEY: 'local',
  AWS_REGION: LOCAL.region,
  AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_CONFIG_FILE: '/dev/null',
  AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  KUBENUDGE_STACK: LOCAL.stack,
  KUBENUDGE_TABLE: LOCAL.stack,
  KUBENUDGE_QUEUE_PREFIX: 'http://127.0.0.1:9/',
  KUBENUDGE_DISCOVER_FUNCTION: localFunctionName('discover'),
};

/** Lambda sizes V8's heap by the function's memory. These are its figures for 256 MB. */
const HEAP = ['--max-semi-space-size=12', '--max-old-space-size=231'];

const execPath = process.env.KUBENUDGE_NODE24 ?? process.execPath;

export type Programs = ReturnType<typeof programsFor>;

/** Bundles the functions as they are deployed, and the baselines. `profiles` is a folder for CPU profiles. */
export async function buildPrograms(profiles?: string) {
  const folder = mkdtempSync(join(tmpdir(), 'kubenudge-bench-'));
  mkdirSync(join(folder, 'built'));
  const fileOf = (name: string) => join(folder, 'built', `${name}.mjs`);
  const bundle = (name: string, more = {}) =>
    build({
      ...BUNDLE_OPTIONS,
      entryPoints: [`tests/bench/rig/${name}.ts`],
      target: 'node24',
      minify: !profiles,
      outfile: fileOf(name),
      ...more,
    });
  for (const name of ['host', 'bare', 'floor']) await bundle(name);
  await bundle('floor', { plugins: [lazyBuiltins], outfile: fileOf('lazyFloor') });
  // The emulators are bundled because that loads several times faster. dynalite reads its own folder, so it is left out.
  const dynalite = fileURLToPath(import.meta.resolve('dynalite'));
  await bundle('services', { alias: { dynalite }, external: [dynalite] });
  for (const name of ['route', 'nudge', 'discover'] as const) {
    // A profile of minified code has no readable names.
    if (profiles) await build({ ...functionOptions(name), minify: false, outfile: fileOf(name) });
    else writeFileSync(fileOf(name), await buildBundle(name));
  }
  return {
    folder,
    profiles,
    node: execFileSync(execPath, ['--version'], { encoding: 'utf8' }).trim(),
    [Symbol.dispose]: () => rmSync(folder, { recursive: true }),
  };
}

/** What a row can start. */
export function programsFor(row: string, { folder, profiles }) {
  const fileOf = (name: string) => join(folder, 'built', `${name}.mjs`);

  let started = 0;
  /** Starts a function or a baseline in a fresh process. What it logs comes as `line` events, already parsed. */
  async function start(name: string, { settings = {}, env = {} } = {}) {
    // A function reads its settings from beside its code, so each process gets its own copy.
    const home = mkdtempSync(join(folder, `${row}-`));
    const bundle = join(home, `${name}.mjs`);
    cpSync(fileOf(name), bundle);
    writeFileSync(join(home, SETTINGS_FILE), JSON.stringify(settings));
    const profile = [
      '--cpu-prof',
      `--cpu-prof-dir=${profiles}`,
      `--cpu-prof-name=${row}-${name}-${started++}.cpuprofile`,
    ];
    const child = await startChild(name, fileOf('host'), [bundle, String(FUNCTION_TIMEOUTS[name])], {
      execPath,
      execArgv: [...HEAP, ...(profiles ? profile : [])],
      env: { ...ENVIRONMENT, ...env },
    });
    const output = new EventEmitter();
    createInterface(child.stdout).on('line', (line) => output.emit('line', JSON.parse(line), line.length));
    return {
      output,
      invoke: (event: unknown) => child.call('invoke', event),
      usage: () => child.call('usage'),
      [Symbol.asyncDispose]: child.stop,
    };
  }

  return {
    bytesOf: (name: string) => statSync(fileOf(name)).size,
    start,
    startEmulator: (name: string) => startChild(name, fileOf('services'), [], { env: ENVIRONMENT }),
    startBare: ({ credentials }) => start('bare', { env: { BENCH_CLUSTER: JSON.stringify(credentials) } }),
  };
}
