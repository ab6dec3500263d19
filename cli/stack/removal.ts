/**
 * Once a stack is deleted, nothing nudges its objects. So `kubenudge remove` and `serverless remove` first have it take
 * its long polls back. They count those in the table itself, so that a stack which has none can be removed even if its
 * functions are broken or of another version.
 */
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { sumBy } from 'es-toolkit';
import ms from 'ms';
import pMap from 'p-map';
import { someOf } from '../../shared/abridge.ts';
import { inlineCommand, type NamedStack } from '../../shared/admin/commands.ts';
import { type Clock, MINUTE, SECOND, systemClock } from '../../shared/clock.ts';
import { messageOf, OperationError } from '../../shared/errors.ts';
import { entriesWithLongPolls } from '../../shared/polls/given.ts';
import { LONGEST_SHORT_POLL } from '../../shared/providers/long-flags.ts';
import { type Cluster, readControl } from '../../shared/table/control.ts';
import { dynamoTable } from '../../shared/table/dynamo.ts';
import { readProviderFacts } from '../../shared/table/providers.ts';
import type { Table } from '../../shared/table/table.ts';
import { type Call, connect, type Destination } from '../admin/client.ts';
import { awsOf, ifMissing } from '../aws.ts';
import { counted, note } from '../output.ts';
import { startProgress } from '../progress.ts';

/** For how long the number of long polls may stay the same before the removal gives up. */
export const PATIENCE = 10 * MINUTE;

/** Each count reads every object's entry, so the pause between counts grows, up to discovery's interval of a minute. */
const BETWEEN_COUNTS = { first: 5 * SECOND, longest: MINUTE };

const CLUSTERS_AT_ONCE = 4;

export interface ClusterPolls {
  readonly name: string;
  readonly managePolls: boolean;
  readonly longPolls: number;
}

export interface Removal {
  readonly clusters: readonly ClusterPolls[];
  readonly warnings: readonly string[];
  /** Resolves once no long poll is left, and rejects if they stop getting fewer. */
  takePollsBack(patience?: number): Promise<void>;
}

async function countPolls(table: Table): Promise<ClusterPolls[]> {
  async function count(cluster: Cluster): Promise<ClusterPolls> {
    let longPolls = 0;
    for await (const _ of entriesWithLongPolls(table, cluster)) longPolls++;
    return { name: cluster.name, managePolls: cluster.managePolls === true, longPolls };
  }
  return pMap((await readControl(table)).clusters.values(), count, { concurrency: CLUSTERS_AT_ONCE });
}

/** kubenudge cannot shorten a poll that a provider's own flag has made long. */
async function warnOfLongFlags(table: Table, { name }: ClusterPolls): Promise<string[]> {
  const { providers = [] } = (await readProviderFacts(table, name)) ?? {};
  const slow = providers.flatMap(({ name, poll = 0 }) => (poll > LONGEST_SHORT_POLL ? `${name} (${ms(poll)})` : []));
  return slow.length > 0 ? [`in ${name}, drift will wait for the long poll interval of ${someOf(slow, 5)}`] : [];
}

const totalOf = (clusters: readonly ClusterPolls[]): number => sumBy(clusters, ({ longPolls }) => longPolls);

const listOf = (clusters: readonly ClusterPolls[]): string =>
  clusters.flatMap(({ name, longPolls }) => (longPolls > 0 ? `${longPolls} in ${name}` : [])).join(', ');

async function takePollsBack(table: Table, call: Call, clock: Clock, patience: number): Promise<void> {
  let left = await countPolls(table);
  const managed = left.filter(({ managePolls }) => managePolls);
  for (const { name } of managed) {
    await call('clusters.add', { name, managePolls: false });
    note(
      `${name} gets no more long polls; ${inlineCommand(call, 'clusters', 'add', name, '--manage-polls')} undoes that.`,
    );
  }
  // A grant may have been under way, so clusters that were managed are looked at again even if they had no long poll.
  if (managed.length === 0 && totalOf(left) === 0) return;

  const progress = startProgress();
  let fewest = { total: totalOf(left), at: clock.now() };
  for (let pause = BETWEEN_COUNTS.first; ; pause = Math.min(pause * 1.5, BETWEEN_COUNTS.longest)) {
    await clock.sleep(Math.min(pause, patience));
    left = await countPolls(table);
    const total = totalOf(left);
    if (total < fewest.total) fewest = { total, at: clock.now() };
    if (total === 0 || clock.now() - fewest.at >= patience) break;
    progress.update(`taking back ${counted(total, 'long poll')}: ${listOf(left)}`);
  }
  progress.done();
  if (totalOf(left) === 0) return;
  throw new OperationError(
    `long polls are left (${listOf(left)}), and none has been taken back for ${ms(patience)}. ` +
      `A pause keeps them, and so does a cluster that cannot be reached; see ${inlineCommand(call, 'status')}`,
  );
}

export async function removalOf(table: Table, call: Call, clock: Clock = systemClock): Promise<Removal> {
  const clusters = await countPolls(table);
  const warnings = (await pMap(clusters, (cluster) => warnOfLongFlags(table, cluster))).flat();
  return {
    clusters,
    warnings,
    takePollsBack: (patience = PATIENCE) =>
      takePollsBack(table, call, clock, patience).catch((error: unknown) => refuse(call, error)),
  };
}

function refuse(stack: NamedStack, cause: unknown): never {
  const wayOut = `run \`kubenudge polls release --context CONTEXT\` for each cluster, and then ${inlineCommand(stack, 'remove', '--leave-polls')}`;
  const message = `the stack was not removed: ${messageOf(cause)}\n  Mend that and remove it again. Or else ${wayOut}.`;
  throw new OperationError(message, { cause });
}

/** What removing a stack involves. It is undefined if the stack has no table, or that table is gone. */
export async function planRemoval(destination: Destination, table: string | undefined): Promise<Removal | undefined> {
  if (table === undefined) return undefined;
  const call = connect(destination);
  return removalOf(dynamoTable(new DynamoDBClient(awsOf(destination)), table), call)
    .catch(ifMissing)
    .catch((error: unknown) => refuse(call, error));
}
