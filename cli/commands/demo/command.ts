import type { Command } from 'commander';
import { groupBy } from '../../../shared/collections.ts';
import { withHelp } from '../../help.ts';
import type { LogLine } from '../../local/observer.ts';
import { paint, print, printJson } from '../../output.ts';
import type { Facts } from '../report/gather.ts';
import { summarise } from '../report/summary.ts';
import { writePage } from '../report/write-page.ts';
import { playHistoryScene } from './history-scenario.ts';
import { playPollScenario } from './poll-scenario.ts';
import { DEMO_GAP, playScenario, type Scene } from './scenario.ts';

const INTRODUCTION = `The real handlers, on embedded DynamoDB and SQS, with two stand-in clusters (prod, standby) and a stand-in provider.
Nothing leaves this machine. The gap between a target's nudges is ${DEMO_GAP} here, where the default is 10s.
The scenes about polls and history have the default settings, and a clock that skips the waits.`;

const PAGE_TITLE = 'kubenudge demo: made-up objects and callers';

export function register(program: Command): void {
  const command = program
    .command('demo')
    .summary('play a short scenario')
    .description('Play a short scenario on the local stack and show what happens to each event')
    .option('--json', 'print the scenes as JSON, once they are over')
    .option('--html <file>', "play a working morning too, and write the stack's report as one page");
  withHelp(command, {
    json: '`[{title, events, targets, nudges, polls?, result?}]`. `events` and `targets` list `{outcome, reason?}`, and `polls` lists `{object, interval?}`',
    examples: ['demo', 'demo --html demo.html'],
  }).action(({ json, html }: { readonly json?: boolean; readonly html?: string }) =>
    (json ? printScenes : narrate)(play(html)),
  );
}

async function* play(html: string | undefined): AsyncGenerator<Scene> {
  let facts: Facts | undefined;
  const keep = (gathered: Facts): void => {
    facts = gathered;
  };
  yield* playScenario();
  yield* playPollScenario(html === undefined ? undefined : keep);
  yield await playHistoryScene();
  if (html !== undefined && facts) await writePage(html, summarise(facts), facts, PAGE_TITLE);
}

async function narrate(scenes: AsyncIterable<Scene>): Promise<void> {
  await print(paint.dim(INTRODUCTION));
  let number = 0;
  for await (const scene of scenes) await print(`\n${describe(++number, scene)}`);
  await print(
    paint.dim('\nNext: send events of your own to `kubenudge local`, or try `kubenudge coverage` on a cluster.'),
  );
}

async function printScenes(played: AsyncIterable<Scene>): Promise<void> {
  const scenes: object[] = [];
  for await (const { title, logs, patches, polls, remark } of played) {
    const outcomes = (message: string) =>
      logs.filter((line) => line.message === message).map(({ fields: { outcome, reason } }) => ({ outcome, reason }));
    scenes.push({
      title,
      events: outcomes('event'),
      targets: outcomes('route'),
      nudges: patches,
      polls,
      result: remark,
    });
  }
  await printJson(scenes);
}

/** `2 scheduled, 98 merged` */
const tally = (words: readonly string[], format: (count: number, word: string) => string): string =>
  [...groupBy(words, (word) => word)].map(([word, all]) => format(all.length, word)).join(', ');

function outcomeOf({ fields: { outcome, reason, recovered } }: LogLine): string {
  const detail = recovered ? 'recovered from history' : reason;
  return detail ? `${outcome} (${detail})` : `${outcome}`;
}

function describe(number: number, { title, logs, patches, polls = [], remark }: Scene): string {
  const outcomes = (message: string): string =>
    tally(logs.filter((line) => line.message === message).map(outcomeOf), (count, outcome) => `${count} ${outcome}`);
  const woken = tally(patches.toSorted(), (count, target) => (count > 1 ? `${target} ×${count}` : target));
  const rows = [
    ['events', outcomes('event')],
    ['targets', outcomes('route')],
    ['nudges', woken ? paint.green(woken) : 'none'],
    [
      'polls',
      polls.map(({ object, interval }) => `${object} ${interval ? paint.green(interval) : 'short'}`).join(', '),
    ],
    ['result', remark],
  ];
  const shown = rows.filter(([, text]) => text).map(([label = '', text]) => `   ${paint.dim(label.padEnd(9))}${text}`);
  return [paint.bold(`${number}. ${title}`), ...shown].join('\n');
}
