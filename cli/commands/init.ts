import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { type Command, Option } from 'commander';
import { CONFIG_FILE } from '../../shared/config/load.ts';
import { InputError, messageOf, OperationError } from '../../shared/errors.ts';
import { withHelp } from '../help.ts';
import { print, printJson } from '../output.ts';
import { editorSchema, SCHEMA_FILE } from '../settings/schema.ts';
import { TEMPLATE } from '../settings/template.ts';

interface Options {
  readonly force?: boolean;
  readonly schemaOnly?: boolean;
  readonly serverless?: boolean;
  readonly json?: boolean;
}

/** The plugin fills in the rest from the package's own serverless.yml. */
const SERVERLESS_YML = `# \`npx serverless deploy\` deploys the installed kubenudge with the settings in ${CONFIG_FILE}.
service: kubenudge
plugins: [kubenudge]

provider:
  name: aws
  stage: prod
  region: \${env:AWS_REGION, 'us-east-1'}
`;

export function register(program: Command): void {
  const command = program
    .command('init')
    .summary(`write a commented ${CONFIG_FILE}`)
    .description(`Write a commented ${CONFIG_FILE}, and its JSON Schema for editors, to the working directory.`)
    .option('--force', 'replace the files if they exist')
    .option('--schema-only', `write or replace only ${SCHEMA_FILE}, as after an upgrade`)
    .addOption(
      new Option('--serverless', 'write only a serverless.yml, for `serverless deploy`').conflicts('schemaOnly'),
    )
    .option('--json', 'print the names of the files as JSON');
  withHelp(command, {
    notes: ['See docs/configuration.md for the settings.'],
    json: '`{files}`',
    examples: ['init', 'init --schema-only', 'init --serverless'],
  }).action(init);
}

async function init({ force, schemaOnly, serverless, json }: Options): Promise<void> {
  const contents: Record<string, string> = serverless
    ? { 'serverless.yml': SERVERLESS_YML }
    : { ...(!schemaOnly && { [CONFIG_FILE]: TEMPLATE }), [SCHEMA_FILE]: editorSchema() };
  const files = Object.keys(contents);
  const replace = force || schemaOnly;
  const existing = files.find(existsSync);
  const advice = serverless ? 'it' : 'both files, and --schema-only renews just the schema';
  if (existing && !replace) throw new InputError(`${existing} exists; --force replaces ${advice}`);
  for (const [file, content] of Object.entries(contents)) {
    await writeFile(file, content, { flag: replace ? 'w' : 'wx' }).catch((cause: unknown) => {
      throw new OperationError(`cannot write ${file}: ${messageOf(cause)}`, { cause });
    });
  }
  await (json ? printJson({ files }) : print(files.map((file) => `wrote ${file}`).join('\n')));
}
