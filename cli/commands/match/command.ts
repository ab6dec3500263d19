import type { Command } from 'commander';
import { accountsOf, isProviderConfig, providerAccountOf } from '../../../shared/clouds/provider-configs.ts';
import { collect } from '../../../shared/collections.ts';
import { loadConfig } from '../../../shared/config/load.ts';
import type { Config } from '../../../shared/config/schema.ts';
import { createIdentifier } from '../../../shared/matching/identify.ts';
import { createEventReader } from '../../../shared/matching/read.ts';
import type { Reading } from '../../../shared/model/event.ts';
import { withHelp } from '../../help.ts';
import { clusterOption, warnIfClusterIsNeeded } from '../../input/cluster.ts';
import { readEvents } from '../../input/events.ts';
import { objectsOption, readObjects } from '../../input/objects.ts';
import { checkFiles } from '../../input/text.ts';
import { configOption } from '../../options.ts';
import { note, print, warn } from '../../output.ts';
import { Catalogue } from './catalogue.ts';
import { matchEvent } from './outcome.ts';
import { asJson, asText, summarise } from './report.ts';

interface Options {
  readonly objects: readonly string[];
  readonly cluster?: string;
  readonly config?: string;
  readonly json?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('match')
    .summary('show which saved objects each event would wake')
    .description('Show which objects each event would wake. It needs no cluster, no AWS account and no deployment.')
    .argument('<events...>', 'files or folders of events, logs or queued messages, zipped or not; - is standard input')
    .addOption(objectsOption().makeOptionMandatory())
    .addOption(clusterOption())
    .addOption(configOption())
    .option('--json', 'print one line of JSON for each event');
  withHelp(command, {
    exit: 'The exit code is 0 whatever the outcomes are.',
    json: 'a line for each event, `{id, outcome, reason, keys, targets}`. Each target is `{apiVersion, kind, namespace?, name}`, and `id` is empty for text that is no event. The outcomes are in docs/cli.md#outcomes-of-match',
    examples: [
      'match --objects managed.yaml event.json',
      'match --objects crossplane.yaml --objects ack.json --json AWSLogs/',
      'match --objects managed.yaml - < events.jsonl',
    ],
  }).action(match);
}

async function match(files: readonly string[], options: Options): Promise<void> {
  checkFiles([...options.objects, ...files]);
  const { config } = await loadConfig(options.config);
  const catalogue = await loadCatalogue(options, config);
  const read = createEventReader(config);
  const counts = { routed: 0, unrouted: 0, ignored: 0, invalid: 0 };
  for (const file of files) {
    for await (const event of readEvents(file)) {
      const reading: Reading = 'value' in event ? read(event.value) : { type: 'invalid', reason: event.fault };
      const matched = matchEvent(reading, catalogue);
      counts[matched.outcome]++;
      await print(options.json ? asJson(matched) : asText(matched, `${event.name}:${event.line}`));
    }
  }
  if (!options.json) note(`\n${summarise(counts)}`);
}

async function loadCatalogue({ objects: files, cluster }: Options, config: Config): Promise<Catalogue> {
  warnIfClusterIsNeeded(config, cluster);
  const identify = createIdentifier(config);
  const catalogue = new Catalogue();
  const saved = await collect(readObjects(files));
  const accounts = accountsOf(saved);
  let objects = 0;
  let keyless = 0;
  for (const object of saved.filter((each) => !isProviderConfig(each))) {
    const { keys } = identify(object, { cluster, roleAccount: providerAccountOf(accounts, object) });
    catalogue.add(object, keys);
    objects++;
    if (keys.length === 0) keyless++;
  }
  if (objects === 0) warn('there are no objects to match against');
  if (keyless > 0) warn(`no event can wake ${keyless} of ${objects} objects; \`kubenudge coverage\` says why`);
  return catalogue;
}
