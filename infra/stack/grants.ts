import { mapValues } from 'es-toolkit';
import { WEBHOOK_SETTINGS } from '../../shared/config/clouds.ts';
import type { QueueName } from '../../shared/queues/queues.ts';
import type { FunctionName } from '../../shared/runtime/stack.ts';
import type { PARTITIONS } from '../../shared/table/partitions.ts';
import { CLOUD_INFRA } from '../clouds/index.ts';

export type PartitionName = keyof typeof PARTITIONS;

/** Every worker's inbox, and every worker's reports queue. Named one by one, they would outgrow a role's policy. */
export const INBOXES = 'w-*';
export const REPORTS = 'r-*.fifo';

/** What it takes to add to a backlog: the target's row, its ticket, and the queue that wakes the drain. */
const BACKLOG = ['target', 'backlog'] as const;

/** What one function's code may do. The deployment tests check that it allows the code's calls and no others. */
export interface Grants {
  /** Queues that Lambda reads for it. */
  readonly consumes?: readonly QueueName[];
  readonly sends: readonly QueueName[];
  readonly table?: {
    readonly reads: readonly ('GetItem' | 'BatchGetItem' | 'Query')[];
    readonly writes: readonly ('PutItem' | 'UpdateItem' | 'DeleteItem' | 'BatchWriteItem')[];
    /** The only partitions that it may write. */
    readonly partitions: readonly PartitionName[];
  };
  readonly invokes?: readonly FunctionName[];
}

/** What it takes to keep routes and the state of syncs. */
const SYNCING = {
  reads: ['GetItem', 'BatchGetItem', 'Query'],
  writes: ['PutItem', 'DeleteItem', 'BatchWriteItem'],
} as const;

export const GRANTS: Readonly<Record<FunctionName, Grants>> = {
  route: {
    consumes: ['events'],
    sends: ['nudges', 'bulk', 'events', 'events-dead'],
    table: {
      reads: ['GetItem', 'BatchGetItem', 'Query'],
      writes: ['PutItem', 'BatchWriteItem'],
      partitions: [
        ...BACKLOG,
        'heartbeats',
        'signals',
        'sweepRequests',
        'journal',
        'outbox',
        'receipt',
        'strays',
        'unannounced',
      ],
    },
  },
  nudge: {
    consumes: ['nudges', 'bulk'],
    sends: ['nudges', 'bulk', 'nudges-dead', INBOXES],
    table: {
      reads: ['GetItem', 'BatchGetItem', 'Query'],
      writes: ['PutItem', 'UpdateItem', 'DeleteItem', 'BatchWriteItem'],
      partitions: [...BACKLOG, 'budget', 'drains', 'trouble', 'answers', 'meter'],
    },
  },
  discover: {
    sends: ['events', 'bulk', INBOXES],
    invokes: ['discover'],
    table: {
      ...SYNCING,
      partitions: [
        'routes',
        'inventory',
        'seen',
        'sync',
        ...BACKLOG,
        'backlogs',
        'parked',
        'hub',
        'history',
        'sweepRequests',
        'sweeps',
        'journal',
        'outbox',
        'tallies',
        'meter',
        'daily',
        'unannounced',
      ],
    },
  },
  admin: {
    sends: ['events', 'nudges', 'bulk', INBOXES, REPORTS],
    invokes: ['discover', 'nudge'],
    table: {
      ...SYNCING,
      partitions: ['control', 'routes', 'manual', 'inventory', 'sync', ...BACKLOG, 'parked', 'answers', 'sweeps'],
    },
  },
  reader: { sends: [], table: { reads: SYNCING.reads, writes: [], partitions: [] } },
  report: {
    consumes: [REPORTS],
    sends: ['bulk', 'nudges-dead', INBOXES],
    table: { ...SYNCING, partitions: ['routes', 'inventory', 'seen', 'sync', ...BACKLOG, 'answers', 'journal'] },
  },
  ...mapValues(
    WEBHOOK_SETTINGS,
    (_, name): Grants => ({
      sends: CLOUD_INFRA[name].webhook.setsJunkAside ? ['events', 'events-dead'] : ['events'],
    }),
  ),
};
