import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { parseDocument } from 'yaml';
import { variable } from '../../infra/cloudformation.ts';
import { functionsOf } from '../../infra/deployment.ts';
import { type Folders, generate } from '../../infra/generate.ts';
import { stackName } from '../../infra/names.ts';
import { record } from '../../infra/stack/record.ts';
import { messageOf, OperationError } from '../../shared/errors.ts';
import { SETTINGS_FILE } from '../../shared/runtime/stack.ts';
import { codeOf } from './code.ts';
import { packageFile } from './files.ts';
import type { LoadedDeployment } from './options.ts';

/** Below the working directory. */
export const STACK_FOLDER = join('dist', 'stack');

/** The files that serverless.yml includes. */
const INCLUDED_FILES = ['infra/table.yml', 'infra/optional-functions.yml'];
const VARIABLES_FILE = 'generated.json';
const PREFLIGHT_FILE = 'preflight.mjs';

/** What osls writes: the template that creates the bucket for the zips, and then the whole stack's. */
const TEMPLATES = ['cloudformation-template-create-stack.json', 'cloudformation-template-update-stack.json'];

/** A fixed time makes the same code give the same zip. Lambda cannot read a file without these Unix permissions. */
const ZIP_OPTIONS = { mtime: new Date(2000, 0), os: 3, attrs: 0o100644 << 16 };

export async function writeZips({ deployment, settings }: LoadedDeployment, folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  await Promise.all(
    functionsOf(deployment.config).map(async (name) => {
      const files = { 'index.mjs': await codeOf(name), [SETTINGS_FILE]: Buffer.from(JSON.stringify(settings)) };
      await writeFile(join(folder, `${name}.zip`), zipSync(files, ZIP_OPTIONS));
    }),
  );
}

/** The values of the `kubenudge:` variables in serverless.yml. */
export const variablesOf = ({ deployment, settings, settingsFile }: LoadedDeployment, folders?: Folders) => ({
  ...generate(deployment, folders),
  record: record(settings, settingsFile),
});

/** serverless.yml, made to take its variables, stage and region from generated.json, and to load only the preflight check. */
async function standaloneService(): Promise<string> {
  const text = await readFile(packageFile('serverless.yml'), 'utf8');
  const service = parseDocument(text.replace(/(?<=\$\{)kubenudge:/g, `file(${VARIABLES_FILE}):`));
  service.set('plugins', [`./${PREFLIGHT_FILE}`]);
  for (const key of ['stage', 'region']) service.setIn(['provider', key], variable(`self:custom.${key}`));
  return service.toString({ lineWidth: 0 });
}

/** Fills the stack's folder with a Serverless service for one stage and region, which needs nothing outside it. */
export async function writeService(loaded: LoadedDeployment): Promise<void> {
  const variables = variablesOf(loaded);
  try {
    await rm(STACK_FOLDER, { recursive: true, force: true });
    await mkdir(join(STACK_FOLDER, 'infra'), { recursive: true });
  } catch (cause) {
    throw new OperationError(`cannot write to ${STACK_FOLDER}: ${messageOf(cause)}`, { cause });
  }
  const write = (file: string, content: string | Uint8Array) => writeFile(join(STACK_FOLDER, file), content);
  await write('serverless.yml', await standaloneService());
  await write(VARIABLES_FILE, JSON.stringify(variables, undefined, 2));
  for (const file of INCLUDED_FILES) await write(file, await readFile(packageFile(file)));
  await Promise.all([writeZips(loaded, STACK_FOLDER), codeOf('preflight').then((code) => write(PREFLIGHT_FILE, code))]);
}

/** Compiles the service to CloudFormation, and puts the templates beside the zips. */
export async function writeTemplates(): Promise<void> {
  await osls('package');
  const scratch = join(STACK_FOLDER, '.serverless');
  for (const template of TEMPLATES) await rename(join(scratch, template), join(STACK_FOLDER, template));
  await rm(scratch, { recursive: true });
}

/** Empties the stack's bucket and deletes the stack. osls needs only its name for that, so no settings are read. */
export async function deleteStack(stage: string, region: string, profile: string | undefined): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'kubenudge-'));
  const service = { service: 'kubenudge', provider: { name: 'aws', stage, region, stackName: stackName(stage) } };
  try {
    await writeFile(join(folder, 'serverless.json'), JSON.stringify(service));
    await osls('remove', { folder, profile });
  } finally {
    await rm(folder, { recursive: true });
  }
}

interface OslsOptions {
  /** The service's folder. */
  readonly folder?: string;
  readonly profile?: string;
  readonly flags?: readonly string[];
  readonly env?: NodeJS.ProcessEnv;
}

/** Runs a command of osls, the open-source Serverless Framework. */
export async function osls(command: string, options: OslsOptions = {}): Promise<void> {
  const { folder = STACK_FOLDER, profile, flags = [], env } = options;
  const program = createRequire(import.meta.url).resolve('osls/bin/serverless.js');
  const args = [program, command, ...(profile ? [`--aws-profile=${profile}`] : []), ...flags];
  const child = spawn(process.execPath, args, {
    cwd: folder,
    env: { ...process.env, ...env },
    // All that it prints is progress, so none of it goes to standard output.
    stdio: ['inherit', 2, 2],
  });
  await once(child, 'close');
  if (child.exitCode !== 0) throw new OperationError(`osls could not ${command} the stack; its reason is above`);
}
