/**
 * The layout of the stack's one table. It has the keys `pk` and `sk`, and no index. This lists every value of `pk`.
 *
 * Each comment names the files of this folder that read and write the partition, and they define its sort keys. Each
 * function's role may write only the partitions that it has to, so a new one needs a right in infra/stack/grants.ts.
 */
export const PARTITIONS = {
  /** Clusters and pauses (control.ts). */
  control: 'control',
  /** The routes that lead from one key (routes.ts). */
  routes: (key: string): string => `key#${key}`,
  /** An index of a cluster's manual routes, so that they can be listed (manual.ts). */
  manual: (cluster: string): string => `manual#${cluster}`,
  /** The objects that discovery has seen of one kind, with their keys (inventory.ts). */
  inventory: (cluster: string, kind: string): string => `kind#${cluster}/${kind}`,
  /** The names on each page of a listing that is under way (seen.ts). */
  seen: (cluster: string, kind: string): string => `seen#${cluster}/${kind}`,
  /** How far discovery and the review of polls are in one cluster (syncs.ts, polls.ts, providers.ts, lease.ts). */
  sync: (cluster: string): string => `sync#${cluster}`,
  /**
   * One target's schedule, its row of the backlog, and what became of its nudges (schedules.ts, rows.ts,
   * deliveries.ts). A cluster's Lease is a target too, and has the record of its guard here (guards.ts).
   */
  target: (id: string): string => `target#${id}`,
  /** What has been charged to each window of one budget (budgets.ts). */
  budget: (name: string): string => `budget#${name}`,
  /** The order of one cluster's backlog, and what is in flight (tickets.ts). */
  backlog: (cluster: string): string => `backlog#${cluster}`,
  /** The lease and the claims of each cluster's drain (drains.ts). */
  drains: 'drains',
  /** The kinds of a cluster that have lately been slow or unreachable (trouble.ts). */
  trouble: (cluster: string): string => `trouble#${cluster}`,
  /** When each backlog is expected to end (budgets.ts). */
  backlogs: 'backlogs',
  /** Parked nudges of format 1, until they have been moved into the backlog (parked.ts). */
  parked: (cluster: string): string => `parked#${cluster}`,
  /** Whether each of a cluster's controllers answers its nudges (answers.ts). */
  answers: (cluster: string): string => `answers#${cluster}`,
  /** When each feed has sent heartbeats (signals.ts). */
  heartbeats: 'heartbeats',
  /** The same for canaries, and for the events of feeds that have no heartbeat (signals.ts). */
  signals: 'signals',
  /** How far each feed's history has been read (history.ts). */
  history: 'history',
  /** Says that `route` has finished with one event (receipts.ts). */
  receipt: (id: string): string => `receipt#${id}`,
  /**
   * The stack's single items: its ticks (signals.ts), the times of its sweeps (sweeps.ts), how far it has tallied
   * (tallies.ts), what it has notified (outbox.ts), and the leases of that work (lease.ts).
   */
  hub: 'hub',
  /** The feeds that have lost events and need a sweep (sweeps.ts). */
  sweepRequests: 'sweep-requests',
  /** The sweeps that have nudges left to queue (sweeps.ts). */
  sweeps: 'sweeps',
  /** One shard of the routed changes, in the order in which they happened (journal.ts). */
  journal: (shard: string): string => `journal#${shard}`,
  /** What is still to be told, as notifications or Kubernetes Events (outbox.ts). */
  outbox: 'outbox',
  /** A sample of the keys whose events came from another account or region than their objects' (strays.ts). */
  strays: 'strays',
  /** The sums of the journal (tallies.ts). */
  tallies: 'tallies',
  /** How often a cluster's objects have polled and been woken (meter.ts). */
  meter: (cluster: string): string => `meter#${cluster}`,
  /** Each cluster's savings, day by day (meter.ts). */
  daily: 'daily',
  /** A cluster's targets that have changed with no event to explain it, or that never converge (unannounced.ts). */
  unannounced: (cluster: string): string => `unannounced#${cluster}`,
} as const;
