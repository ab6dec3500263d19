const KiB = 1024;
const MiB = 1024 * KiB;

/** Every bound on what kubenudge accepts. Past one it refuses and names the bound, unless the entry says otherwise. */
export const LIMITS = {
  /** One event as text. It is the most that SQS or Event Grid delivers. */
  eventBytes: MiB,
  /** Levels of nesting in an event. WAF rules, the deepest that AWS writes, stay under 40. */
  eventDepth: 64,
  /** Resources that one event may name. Route 53 changes at most 1,000 records a call. */
  keysPerEvent: 5000,
  /** Keys of one object, those from its watch annotation included. */
  keysPerObject: 100,
  /** One key in UTF-8. A DynamoDB sort key holds 1,024 bytes, so a longer key is cut. */
  keyBytes: 1000,
  /** A cursor, which is a sort key of the table. */
  cursorBytes: 1024,
  /** The id of a target or a pause in a request. It leaves room for the rest of a sort key. */
  idBytes: 980,
  /** A route, a connection or the scope of a pause in a request, as JSON. A table item holds 400 KB. */
  storedInputBytes: 128 * KiB,
  /** An event id, call name or principal, as logged and stored. A longer id is hashed, and the others are cut. */
  identifierLength: 256,
  /** An AWS region's name. A longer text is not taken for one. */
  regionLength: 32,
  /** A request body sent to a cloud's webhook or the local stack. Lambda itself takes 6 MB. */
  requestBytes: 5 * MiB,
  /** What a body sent to the local stack may unzip to. CloudTrail's logs shrink about tenfold. */
  unzippedRequestBytes: 100 * MiB,
  /** Levels of wrapping around an event in a saved document. Logs inside SNS messages inside an SQS batch take ten. */
  envelopeDepth: 24,
  /** What a kubeconfig's exec plugin prints. */
  pluginOutputBytes: MiB,
  /** kubenudge.yaml. */
  configBytes: MiB,
  /** Larger settings are left out of the stack's template, which may have 1 MB, and are read from a zip. */
  recordedSettingsBytes: MiB / 8,
  /** A file that has to be parsed whole (saved objects, a CloudTrail log, exported routes), once unzipped. */
  documentBytes: 500 * MiB,
  /** Levels of nesting in settings, routes, clusters, kubeconfigs and saved objects. */
  documentDepth: 256,
  /** Values that YAML's aliases may add to a file, beyond one for each of its characters. */
  aliasedValues: 100_000,
  /** Problems that one message about a file or a request lists. It then says that there are more. */
  problemsListed: 50,
  /** One answer of an API server: a page of objects, or the schema of an API group. */
  clusterResponseBytes: 64 * MiB,
  /** Objects asked of an API server at a time. */
  listPageObjects: 500,
  /** The names and accounts of one kind of ProviderConfig, about 2,000 of them. Four kinds share one table item. */
  providerAccountBytes: 72 * KiB,
  /** Each of the lists of a cluster's providers, roles and conflicts, which share one message. The rest is left out. */
  providerFactBytes: 64 * KiB,
  /**
   * Keys that one process of `route` stores in an hour for stray events, which match objects only in other accounts or
   * regions. The rest are only counted.
   */
  straysPerHour: 50,
  /** Keys of stray events, and objects with those keys, that `doctor` checks for one cluster. */
  straysChecked: 500,
  /** Recent events kept per target. A redelivery of an older one can cost a nudge. */
  causesPerTarget: 16,
  /**
   * Wake-ups that are due for one target, not counting urgent ones. Past this, the oldest and the newest are kept and
   * those in between are dropped.
   */
  wakeUpsPerTarget: 4,
  /** Objects that a renewal of the Lease names because nudges do not reach them. Past this, it names whole kinds. */
  unreachedObjects: 200,
  /** Recent edits kept per object. Past this, the oldest are joined. */
  editsPerObject: 4,
  /** Targets, or counts of unnamed writes, in one entry of the journal. A change with more takes several. */
  journalEntryItems: 100,
  /** The targets whose figures go into one stored tally, which has to fit a table item. */
  talliedTogether: 100,
  /** Accounts and namespaces whose reads one table item counts separately. Past this, the smallest are added up. */
  readsLinesPerItem: 1000,
  /** Examples of each sort that `report` gives for one kind. */
  examplesPerKind: 10,
  /**
   * Targets whose controller's write the cursor of `changes` remembers, so that a change on a later page can be shown
   * as corrected. Past this, some corrections are not shown.
   */
  writesCarried: 20_000,
  /** Items that one tick takes from the outbox. The rest wait for the next, for up to an hour. */
  outboxItemsPerTick: 2000,
  /** Callers whose changes get a notification each in one tick. All others share one. */
  callersNotified: 10,
  /** Targets, calls, feeds or kinds that one notification lists. The rest are only counted. */
  listedInNotification: 10,
  /** Notifications that wait for the bus to take them, in one table item. Past this, the oldest are dropped. */
  unsentNotificationBytes: 128 * KiB,
  /** Kubernetes Events that one tick records in one cluster. The rest are dropped. */
  kubernetesEventsPerTick: 100,
  /** Routes in one answer of, or one request to, the admin function. Lambda's payloads end at 6 MB. */
  adminPageItems: 1000,
  /** A list in one answer of the admin function, as JSON. A longer list is cut short. */
  adminListBytes: 4 * MiB,
  /** Targets that one `explain` tells of, at some ten kilobytes each. */
  explainedTargets: 100,
  /** Targets that one `pause RESOURCE` covers. Each is an item that every warm function reads every two seconds. */
  pausedTargets: 500,
  /** Parked nudges that `status` reads for one cluster, or `resume` in all. Past this, the count is given as partial. */
  parkedCounted: 10_000,
  /** Owners that are followed upwards from one object, since owner references can form a circle. */
  compositeDepth: 16,
  /** `pause --for`, in days. A longer pause needs no end. */
  pauseDays: 366,
  /** Accounts that one stack may list. */
  accounts: 2000,
  /** Feeds that one sweep lists, in one table item. A sweep of more than these takes in every target. */
  feeds: 5000,
  /**
   * Feeds whose history is requested in one tick, and how many share an invocation. The rest wait for the next tick.
   */
  historiesPerTick: 1500,
  historiesPerInvocation: 100,
  /** EventBridge rules that have a canary. Each takes one of the 50 tags that a queue should have at most. */
  rules: 40,
  /** Gaps kept for one signal of one feed. Past this, the oldest are joined. */
  gapsPerSignal: 100,
  /** One EventBridge pattern, by AWS's default quota. */
  patternCharacters: 2048,
  /** The bytes of one manifest as JSON. `kubectl apply` copies it into an annotation, and those may hold 256 KiB. */
  manifestBytes: 240 * 1024,
} as const;
