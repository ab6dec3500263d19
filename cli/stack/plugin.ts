/**
 * The plugin that makes `serverless deploy` work in a checkout, and in a folder where kubenudge is installed. It
 * supplies what `kubenudge package` would write to dist/stack: the generated values and the zips.
 */

import { InputError, OperationError } from '../../shared/errors.ts';
import { isRecord } from '../../shared/json.ts';
import { packageFile } from './files.ts';
import { type LoadedDeployment, loadDeployment, noteNextStep } from './options.ts';
import Preflight, { type Serverless, type ServerlessOptions } from './preflight.ts';
import { variablesOf, writeZips } from './service.ts';

/** The folder in which osls builds a package. Zips that are in it travel with `--package`. */
const BUILD_FOLDER = '.serverless';

/** `--param settings=FILE` names the settings file, since `--config` is Serverless's own. */
const SETTINGS_PARAM = 'settings=';

/** The keys that a user's serverless.yml sets itself, and that the plugin therefore does not supply. */
const USERS_KEYS = ['service', 'frameworkVersion', 'configValidationMode', 'plugins', 'name', 'stage', 'region'];

/** osls fills this key in before any plugin loads, so finding it does not mean that the user set it. */
const DEFAULTED_KEY = 'versionFunctions';

export default class Kubenudge extends Preflight {
  private loaded?: LoadedDeployment;
  private variables: Readonly<Record<string, unknown>> = {};

  readonly configurationVariablesSources = {
    kubenudge: { resolve: ({ address }: { address: string }) => ({ value: this.variables[address] ?? null }) },
  };

  constructor(serverless: Serverless, options: ServerlessOptions) {
    super(serverless, options);
    this.hooks['after:package:cleanup'] = async () => this.loaded && writeZips(this.loaded, BUILD_FOLDER);
    this.hooks['before:deploy:function:initialize'] = () =>
      this.withPlainErrors(() => {
        throw new OperationError("a stack's functions share their settings and version: use `serverless deploy`");
      });
    this.hooks.finalize = async () => {
      if (this.loaded && serverless.processedInput.commands.join(' ') === 'deploy')
        noteNextStep(this.loaded, await serverless.getProvider('aws').getAccountId());
    };
  }

  /** osls calls this before it resolves the variables that plugins supply. */
  asyncInit(): Promise<void> {
    return this.withPlainErrors(async () => {
      if (this.serverless.processedInput.isHelpRequest) return;
      const aws = this.serverless.getProvider('aws');
      const param = this.options.param?.findLast((each) => each.startsWith(SETTINGS_PARAM));
      const config = param?.slice(SETTINGS_PARAM.length);
      this.loaded = await loadDeployment({ stage: aws.getStage(), region: aws.getRegion(), config });
      this.variables = variablesOf(this.loaded, { packageFolder: packageFile('.'), zipFolder: BUILD_FOLDER });
      await this.completeService();
    });
  }

  /** A user's serverless.yml names little more than this plugin. The rest comes from the package's own. */
  private async completeService(): Promise<void> {
    const theirs = this.serverless.configurationInput;
    const { provider, ...ours } = await this.serverless.yamlParser.parse(packageFile('serverless.yml'));
    if (theirs.custom === ours.custom) return;
    this.supply([], ours, theirs);
    this.supply(['provider'], provider, theirs.provider);
  }

  private supply(parent: readonly string[], ours: unknown, theirs: unknown): void {
    for (const [key, value] of Object.entries(ours ?? {})) {
      if (USERS_KEYS.includes(key)) continue;
      const path = [...parent, key];
      if (isRecord(theirs) && key in theirs && key !== DEFAULTED_KEY)
        throw new InputError(`take ${path.join('.')} out of serverless.yml: kubenudge supplies it, from its settings`);
      this.serverless.extendConfiguration(path, value);
    }
  }
}
