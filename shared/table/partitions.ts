/**
 * The table's layout. Each partition has one module in this folder that reads and writes it, and each function's role
 * may write only the partitions that it has to.
 */
export const PARTITIONS = {
  /** Clusters and pauses. */
  control: 'control',
  /** The routes that lead from one key. */
  routes: (key: string): string => `key#${key}`,
  /** A cluster's manual routes again, so that they can be listed. */
  manual: (cluster: string): string => `manual#${cluster}`,
  /** The objects that discovery has seen of one kind, with their keys. */
  inventory: (cluster: string, kind: string): string => `kind#${cluster}/${kind}`,
  /** The names on each page of a listing that is under way. */
  seen: (cluster: string, kind: string): string => `seen#${cluster}/${kind}`,
  /** How far discovery, and the review of poll intervals, are in one cluster. */
  sync: (cluster: string): string => `sync#${cluster}`,
  /** One target's schedule, its row of the backlog, and what became of its nudges. */
  target: (id: string): string => `target#${id}`,
  /** What has been charged to one budget. */
  budget: (name: string): string => `budget#${name}`,
  /** The order of one cluster's backlog. */
  backlog: (cluster: string): string => `backlog#${cluster}`,
  /** Each cluster's drain. */
  drains: 'drains',
  /** The kinds of a cluster that have lately been slow or unreachable. */
  trouble: (cluster: string): string => `trouble#${cluster}`,
  /** When each backlog ends. */
  backlogs: 'backlogs',
  /** Nudges that an earlier release parked. They are moved into the backlog. */
  parked: (cluster: string): string => `parked#${cluster}`,
  /** Whether each of a cluster's controllers answered its last nudge. */
  answers: (cluster: string): string => `answers#${cluster}`,
  /** When each account and region has sent heartbeats. */
  heartbeats: 'heartbeats',
  /** The same for canaries, and for the events of feeds that have no heartbeat. */
  signals: 'signals',
  /** How far each feed's history has been read. */
  history: 'history',
  /** That `route` has finished with one event. */
  receipt: (id: string): string => `receipt#${id}`,
  /** When the hub itself has been running, and when it may next start a sweep. */
  hub: 'hub',
  /** The feeds that have lost events and need a sweep. */
  sweepRequests: 'sweep-requests',
  /** The sweeps that have nudges left to queue. */
  sweeps: 'sweeps',
  /** A share of the routed changes, in the order in which they happened. */
  journal: (shard: string): string => `journal#${shard}`,
  /** What is still to be told, as notifications or Kubernetes Events. */
  outbox: 'outbox',
  /** A sample of the keys whose events came from another account or region than their objects'. */
  strays: 'strays',
  /** The sums of the journal. */
  tallies: 'tallies',
  /** How often a cluster's objects have polled and been woken. */
  meter: (cluster: string): string => `meter#${cluster}`,
  /** Each cluster's savings, day by day. */
  daily: 'daily',
  /** A cluster's targets that have had an unannounced correction. */
  unannounced: (cluster: string): string => `unannounced#${cluster}`,
} as const;
