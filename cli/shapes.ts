/** The shapes that commands' JSON is made of. A field marked `?` is left out when it has no value. */
export const SHAPES: Readonly<Record<string, string>> = {
  Target: '`{cluster, apiVersion, kind, plural, namespace?, name, uid?}`',
  Route: '`{key, account?, region?, target: Target, origin, addedBy?, addedAt?, incomplete?}`',
  Cluster:
    '`{name, connection, controllerRoles, shadow, managePolls?, events?, polls?: Polls, guard?: {state, checkedInAt?, renewedAt?, error?, unreached?}, addedBy, addedAt, objects, discoveredRoutes, manualRoutes, parked, parkedIsPartial?, syncedAt?, syncError?, failingKinds: [{kind, error}]}`',
  Polls:
    "`{long, granting, withdrawing, short: [{reason, objects}], afterSeconds, firstAt?, readsSavedPerDay, assumedIntervals: Assumed[]}`. `long` includes `withdrawing`. `afterSeconds` is `polls.after`, and `firstAt` is when the first object completes it, while none has a long poll. The reads are computed from each provider's interval.",
  Assumed: "`{provider, pollSeconds, because}`. It stands for a provider's interval that could not be read.",
  Pause: '`{scope: {cluster?, account?, kind?, namespace?, name?, exceptKinds?}, reason?, addedBy, addedAt, until?}`',
  Feed: "`{account, region, state, routes, heardAt?, canaryAt?, quietRules?, rulesDiffer?, liveSince?, gaps, fix?}`. `quietRules` have passed no canary lately, and `rulesDiffer` says that the member's rules are not the hub's. `gaps` counts those of the last seven days. An Azure subscription's region is `global`, and a Google Cloud project's is `google`.",
  Explained:
    '`{target, routes: Route[], controller?, synced?, cover?: {covered, reason?, about?}, poll?: {state, interval?, reason?, from?, longFlag?: {pollSeconds, standsIn}}, notes, events: Event[], nudges: Nudge[]}`. `state` is `long`, `short`, `granting`, `withdrawing` or `set-by-user`. `from` is when the wait for `polls.after` ends.',
  Event: '`{id, action, principal?, session?, changedAt?, arrivedAt, outcome, nudge?: Nudge}`',
  Nudge: '`{purpose, outcome, reason?, due, at?, nextAt?}`',
  Report:
    '`{summary, since, until, totals: {…Figures, unnamed, gaps}, kinds: [{kind, …Figures}], feeds: [{feed, state?, …Figures, unnamed, gaps, gapSeconds}], unnamed: [{service, writes}], callers: [{caller, changes}], vias: [{via, changes}], hours: [{hour, changes}], savings: Savings, readiness: {ready, checks: [{check, result, detail, fix?}]}, shadowClusters, cannotKnow, examples: {announced, unannounced, neverConverging}}`. Each list of examples is `[{target, kind, action, at, explainedBy?}]`. An unannounced change has an `action` such as `status: tags`.',
  Figures:
    '`{changes, nudges, shadowNudges, confirmed, unanswered, neverConverging, corrections, announced, unannounced, unjudged, repeatedWrites, statusChanges, announcedChanges, unannouncedChanges, unjudgedChanges, arrivalDelay?, nudgeDelay?, lead?}`. Each of the last three is `{count, medianSeconds, p99Seconds}`.',
  Savings:
    '`{watchedSeconds, totals: Reads, kinds: [{kind, …Reads}], accounts: [{account, …Reads}], clusters: [{cluster, watchedSeconds, …Reads}], days: [{day, …Reads}], cost?: {dollars, dollarsPerMonth, parts}, assumedIntervals, method: {counted, computed}}`. The account `*` joins the smallest parts of a kind that is spread over more than 1,000 accounts and namespaces.',
  Reads: '`{before, after, saved, spared, caused: {nudges, catchUps, standingIn, grants, withdrawals}}`',
  Kind: '`{apiVersion, kind, controller, provider, objects, routable, covered, unroutable, uncovered, confirms, canPollLess, needs, ownIntervals, pollFrom, gap, pollSeconds, pollDoubt, computedCallsPerHour: {now, after}, error}`. The last five can be null, and the calls are reads. `unroutable` and `uncovered` are each `[{reason, about?, objects, example}]`. `pollFrom` is `option`, `setting`, `cluster`, `built-in` or `assumed`.',
  Plan: '`{provider, controller, kinds, objects, covered, honoursAnnotation, action, assumed: Assumed[], blockers: [{kind, object?, reason, about?}], computedReadsPerHour: {now, after}, flag, yaml, runtimeConfig, settings, standIn: {objects, everySeconds, passSeconds}}`. The last five can be null.',
  Check:
    '`{result, slow: [{kind, object, reason, about?, pollSeconds, setBy}], assumedIntervals: Assumed[], assumed, gated}`. `result` is `passed`, `failed` or `incomplete`. `assumed` lists the providers whose interval is assumed, and `gated` those that depend on a feature gate.',
  Fleet:
    '`{version, targetPollSeconds, complete, totals, unread: [{context, error}], clusters: [{context, name, otherContexts, connectCommand?, report}], plan?: {overdrawn}, check?: {result, slowObjects, overdrawn}}`. Each `report` is what that cluster gives alone. `complete` is false if `totals` leaves out a context or a kind. `overdrawn` is `[{budget, passSeconds, everySeconds}]`, the budgets that cannot stand in for all clusters together.',
};

/** The names of the shapes that the code in a text refers to. */
export function shapesIn(text: string): string[] {
  const code = text.match(/`[^`]*`/g)?.join(' ') ?? '';
  return Object.keys(SHAPES).filter((name) => new RegExp(`\\b${name}\\b`).test(code));
}
