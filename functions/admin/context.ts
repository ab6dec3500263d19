import type { SQSClient } from '@aws-sdk/client-sqs';
import { takeWhile } from 'es-toolkit';
import { abridge } from '../../shared/abridge.ts';
import type { NamedStack } from '../../shared/admin/commands.ts';
import type { InputOf, OperationName, OutputOf, Right } from '../../shared/admin/operations.ts';
import type { Deadline } from '../../shared/clock.ts';
import type { Hub } from '../../shared/clouds/cloud.ts';
import type { RequestSync } from '../../shared/discovery/request.ts';
import { InputError } from '../../shared/errors.ts';
import type { ClusterApi } from '../../shared/kubernetes/api.ts';
import type { ClusterPool } from '../../shared/kubernetes/pool.ts';
import { LIMITS } from '../../shared/limits.ts';
import type { Queues } from '../../shared/queues/queues.ts';
import { placeOf, type Runtime } from '../../shared/runtime/runtime.ts';
import type { Cluster, Control } from '../../shared/table/control.ts';
import type { Table } from '../../shared/table/table.ts';

/** How many calls are made at once, to the table or to one cluster. */
export const AT_ONCE = { concurrency: 16 };

/** Why `reader` leaves out what only a cluster can tell. */
export const NO_CLUSTERS = 'only the admin right reaches clusters';

/** The clients that all invocations of a warm function share. */
export interface Services extends Runtime {
  /** Which of the two functions this is. */
  readonly right: Right;
  readonly table: Table;
  readonly queues: Queues;
  readonly sqs: SQSClient;
  readonly pool: ClusterPool;
  readonly requestSync: RequestSync;
}

/** The context of one request. */
export interface Admin extends Services, NamedStack {
  readonly caller: string;
  /** The clusters, and the pauses that were in force, when the request arrived. */
  readonly control: Control;
  readonly deadline: Deadline;
  /** Aborts well before the deadline. Long work begins no further step, and tells the CLI where to go on. */
  readonly softDeadline: AbortSignal;
}

/** The handler of one entry of `OPERATIONS`. */
export type Operation<Name extends OperationName> = (admin: Admin, input: InputOf<Name>) => Promise<OutputOf<Name>>;

export const hubOf = ({ environment, region }: Runtime): Hub => ({
  stage: environment.KUBENUDGE_STACK.replace(/^kubenudge-/, ''),
  region,
  account: placeOf(environment).account,
});

export const isWorker = ({ connection }: Pick<Cluster, 'connection'>): boolean => connection.type === 'worker';

export const apiOf = ({ pool, deadline }: Admin, { connection }: Pick<Cluster, 'connection'>): ClusterApi =>
  pool.client(connection).api(deadline.signal);

export function notRegistered({ control }: Admin, name: string): string {
  const names = [...control.clusters.keys()];
  return `no cluster is named ${name}; ${names.length > 0 ? `the clusters are: ${names.join(', ')}` : 'none is registered'}`;
}

export function clusterNamed(admin: Admin, name: string): Cluster {
  const cluster = admin.control.clusters.get(name);
  if (!cluster) throw new InputError(notRegistered(admin, name));
  return cluster;
}

/** The named cluster, or with no name all of them, in the order of their names. */
export const clustersIn = (admin: Admin, name?: string): Cluster[] =>
  name === undefined ? [...admin.control.clusters.values()] : [clusterNamed(admin, name)];

const LINES_SHOWN = 20;

/** A message that leads into a list, which is cut short if it is long. */
export const withList = (lead: string, lines: readonly string[]): string =>
  [lead, ...abridge(lines, LINES_SHOWN)].join('\n  ');

/** As many of the first items as one answer of a function can hold. */
export function fitInAnswer<Item>(items: readonly Item[]): Item[] {
  let bytes = 0;
  return takeWhile(items, (item) => {
    bytes += Buffer.byteLength(JSON.stringify(item)) + 1;
    return bytes <= LIMITS.adminListBytes;
  });
}
