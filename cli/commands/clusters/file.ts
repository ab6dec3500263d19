/** The file that `clusters export` writes and `clusters import` reads. Its keys follow the flags of `clusters add`. */
import { stringify } from 'yaml';
import * as z from 'zod/mini';
import { controllerRoles } from '../../../shared/admin/inputs.ts';
import { InputError } from '../../../shared/errors.ts';
import { clusterName, longList, text } from '../../../shared/fields.ts';
import { type Connection, eksArn, roleArn } from '../../../shared/model/connection.ts';
import type { Cluster } from '../../../shared/table/control.ts';
import { formatVersion, parseExport } from '../../admin/export-file.ts';

const VERSION = 1;

const HEADER = '# Clusters of kubenudge. Apply them with `kubenudge clusters import`.';

/** What an operator decides about a cluster. */
export type Registration = Omit<Cluster, 'addedBy' | 'addedAt'>;

/** The ways to reach a cluster. Each cluster uses exactly one. */
export const WAYS = ['eks', 'secret', 'worker', 'context'] as const;

const yesOrNo = z.union([z.boolean(), z.stringbool()], 'expected true or false');

const entry = z
  .strictObject({
    name: clusterName,
    eks: z.optional(eksArn),
    roleArn: z.optional(roleArn),
    secret: z.optional(text),
    worker: z.optional(yesOrNo),
    context: z.optional(text),
    controllerRoles: z.optional(controllerRoles),
    shadow: z.optional(yesOrNo),
    managePolls: z.optional(yesOrNo),
    events: z.optional(yesOrNo),
  })
  .check(
    z.refine((each) => WAYS.filter((way) => each[way]).length <= 1, `expected only one of ${WAYS.join(', ')}`),
    z.refine(({ eks, roleArn }) => eks || !roleArn, { path: ['roleArn'], message: 'expected only beside eks' }),
  );

type Entry = z.infer<typeof entry>;

/** `clusters` has to be there even if empty, so that a file which was cut short cannot prune everything. */
const clustersFile = z.strictObject({
  version: formatVersion(VERSION),
  clusters: longList(entry, 'expected a list of clusters, or [] for none'),
});

export function connectionOf({
  eks,
  secret,
  worker,
  context,
}: Pick<Entry, (typeof WAYS)[number]>): Connection | undefined {
  if (eks !== undefined) return { type: 'eks', arn: eks };
  if (secret !== undefined) return { type: 'secret', secretId: secret };
  if (context !== undefined) return { type: 'kubeconfig', context };
  return worker ? { type: 'worker' } : undefined;
}

function fieldsOf(connection: Connection): Partial<Entry> {
  switch (connection.type) {
    case 'eks':
      return { eks: connection.arn, ...(connection.roleArn && { roleArn: connection.roleArn }) };
    case 'secret':
      return { secret: connection.secretId };
    case 'kubeconfig':
      return { context: connection.context };
    case 'worker':
      return { worker: true };
  }
}

/** Roles are sorted and optional flags that are off are left out, so that an import can compare two entries. */
export const entryOf = ({ name, connection, controllerRoles, shadow, managePolls, events }: Registration): Entry => ({
  name,
  ...fieldsOf(connection),
  controllerRoles: [...new Set(controllerRoles)].sort(),
  shadow,
  ...(managePolls && { managePolls }),
  ...(events && { events }),
});

/** The file states the whole registration, so a setting that it leaves out takes its default. */
function registrationOf(entry: Entry, origin: string): Registration {
  const { name, roleArn, controllerRoles = [], shadow = false, managePolls, events, ...ways } = entry;
  const connection = connectionOf(ways);
  if (!connection) throw new InputError(`in ${origin}, ${name} needs one of ${WAYS.join(', ')}`);
  return {
    name,
    connection: connection.type === 'eks' ? { ...connection, roleArn } : connection,
    controllerRoles,
    shadow,
    managePolls,
    events,
  };
}

export const documentOf = (clusters: readonly Registration[]) => ({
  version: VERSION,
  clusters: clusters.map(entryOf),
});

export const formatClustersFile = (clusters: readonly Registration[]): string =>
  `${HEADER}\n${stringify(documentOf(clusters), { lineWidth: 0 })}`.trimEnd();

export function parseClustersFile(source: string, origin: string): Registration[] {
  const { clusters } = parseExport(clustersFile, source, { origin, version: VERSION, command: 'clusters export' });
  const names = new Set<string>();
  for (const { name } of clusters) {
    if (names.has(name)) throw new InputError(`${origin} has the cluster ${name} twice`);
    names.add(name);
  }
  return clusters.map((each) => registrationOf(each, origin));
}
