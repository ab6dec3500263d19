import { expect, test } from 'vitest';
import { loadSimulation } from './load.ts';

const { simulate, replay } = await loadSimulation();

test.for([
  ['1: no change is lost to crashes, duplicates, reordering or skewed clocks', 'storm', 150],
  ['1: no change is lost when more events merge than a target remembers', 'flood', 20],
  ['1: an event that comes before its route is caught up on', 'catch-up', 60],
  [
    '1: a merged change is not lost when the event that scheduled its nudge crashes and loses its route',
    'lost-route',
    200,
  ],
  ["1: a retired version or a proxy's 404 does not end a nudge", 'retired-version', 40],
  ['1: objects that are created after a restore of etcd are routed by the next sync', 'restore', 20],
  ['1: checks follow a slow operation to its end', 'checks', 60],
  ['1: an operation is followed to its end, however late its controller first looks', 'late-look', 30],
  ['2: a quiet target is nudged at once, a burst costs two nudges and a redelivery none', 'burst', 60],
  ['2: a spot warning skips the gap', 'urgent', 20],
  ['3: own writes earn ten rounds, and a loop by an unknown role slows to the longest gap', 'feedback', 30],
  ['4: a backlog in one service or under one owner delays no one else', 'backlog', 12],
  ['4: competing backlogs keep to every budget through faults, outages and pauses', 'contention', 12],
  ['4: waiting for a budget expires no check', 'late-checks', 5],
  ['5 and 8: nothing is patched in a create window or a pause, and every event has an outcome', 'delivery', 150],
  ['5 and 7: routes follow the objects through failed listings, and no namesake is patched', 'discovery', 150],
  ['6: a dead cluster, a broken kind and a bad message delay no one else', 'outage', 25],
  ['6: an outage of under a day needs no operator, and a longer one ends in the dead-letter queue', 'long-outage', 10],
  ['7: an install, a rebuild and a change of key rules send no nudges', 'install', 30],
  ['9: a backlog drains however slow the cluster, and after its queues or its worker have lagged', 'slow-cluster', 20],
  ['9: a waiting target waits once, however often it changes', 'repeats', 8],
  ['9: faults during a long hold do not make its messages multiply', 'troubled-hold', 12],
  ['9: copies of a nudge that was sent do not multiply in an outage', 'late-copy', 12],
  ["9: a worker's reports that come late and twice do not make its messages multiply", 'late-reports', 12],
  ['9: a patch that keeps failing backs off and ends, although its dry runs pass', 'failing-patches', 12],
  ['9: an object that is written all the time is nudged at once, but not in its create window', 'busy-object', 40],
  ["10: a warning, a manual nudge and another caller's change overtake a backlog", 'overtaking', 20],
  ['10: a change goes before a sweep, under any budget', 'classes', 40],
  ["10: a lone change takes its composite's next turn", 'composite', 40],
  ["10: one cluster's backlog does not keep another's lone change from a budget that they share", 'shared-budget', 30],
  ['1 and 9: a backlog loses nothing to faults, and ends', 'troubled-backlog', 100],
  ['1: a patch does not end a change that came while it was under way', 'change-in-flight', 60],
  ['5: a worker that gets a nudge late does not patch during a pause', 'late-worker', 30],
  ['6: a webhook that takes 35 s blocks no other kind', 'slow-webhook', 4],
  ['6: single changes behind a slow webhook do not take up every invocation', 'slow-trickle', 6],
  ['9: a drain that crashes stalls its cluster until the next tick', 'crashed-holder', 30],
  ['9: work that is added as a drain finishes does not wait for the next tick', 'last-moment', 60],
  ['11: a feed that is silent for three hours is swept hourly and when it returns, within the budgets', 'silence', 4],
  ['11: a single lost signal starts a sweep of its feed, and of no other', 'brief-loss', 6],
  ['11: the sweep after a return survives crashes and failing calls', 'troubled-return', 15],
  ["11: a gap in the hub's own running costs one sweep", 'hub-gap', 5],
  ['11: a lost event is recovered from history within 35 minutes, and wakes only its targets', 'lost-event', 4],
  ['11: what a gap loses is recovered within 20 minutes, and no sweep follows', 'recovered-gap', 4],
  ['11: a flapping feed piles up no nudges', 'flapping', 2],
  ["12: a silent feed's objects keep their long polls, and are nudged in place of short ones", 'lost-feed', 2],
  ['12: a feed that stays out, or keeps failing, loses its long polls in the end', 'abandoned-feed', 4],
  ["12: long polls follow their objects' cover through changes, restores, pauses and crashes", 'lost-cover', 20],
  [
    "12: a grant that waits for its budget is called off when cover is lost, and spares a user's interval",
    'slow-polls',
    10,
  ],
  ['12: a grant that waits or is out gives way when its object loses cover', 'changed-mind', 100],
  ['12: a withdrawal survives crashes and failing calls', 'troubled-withdrawal', 15],
  ['12: an object of a large kind does not wait for the routine review of that kind', 'large-kind', 1],
  ['12: no change waits for a long poll when the stack never returns', 'dead-stack', 20],
  ['12: no change waits for a long poll, whichever part fails', 'one-failure', 40],
  ['12: no change waits for a long poll when one failure follows another', 'two-failures', 15],
  [
    '12: a lost event does not wait for a long poll when the stack fails before it is recovered',
    'lost-then-failure',
    15,
  ],
  ['12: a stack that returns only briefly does not keep the guard waiting', 'brief-return', 10],
])('guarantee %s', async ([, scenario, schedules]) => {
  const { failure } = await simulate({ seed: 1, schedules, scenario });
  if (failure) expect.fail(failure.report);
});

test('a seed replays its schedule exactly, whatever was played in between', async () => {
  const first = await replay(7, 'discovery');
  expect(await replay(8, 'discovery')).not.toBe(first);
  expect(await replay(7, 'discovery')).toBe(first);
});
