/** A report as one page, with no script, that loads nothing. */
import { formatAssumed } from '../../../assumed-intervals.ts';
import { counted } from '../../../output.ts';
import type { Facts } from '../gather.ts';
import { CHECK_TITLES, RESULT_WORDS, verdictOf } from '../readiness.ts';
import type { Summary } from '../summary.ts';
import { correctionsSentence, savingsSentence } from '../text.ts';
import { dollars, percent, spelled, whole } from '../words.ts';
import { cardsOf, formatTime } from './cards.ts';
import { type Child, type Element, element, withCode } from './html.ts';
import { STYLE } from './style.ts';

/** It forbids every load and every script, so the page stays harmless even if a name should get through as markup. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

/** Stands for a figure that is not known. */
const UNKNOWN = '–';

function header({ since, until, cluster, namespace }: Summary, { clusters }: Facts, title: string): Element {
  const where = [
    cluster ? `Cluster ${cluster}` : counted(clusters.length, 'cluster'),
    namespace && `namespace ${namespace}`,
  ];
  const when = `${formatTime(Date.parse(since))} to ${formatTime(Date.parse(until))} UTC`;
  const about = `${where.filter(Boolean).join(', ')} · ${when}`;
  return element('header', {}, element('strong', {}, title), element('span', { class: 'quiet' }, about));
}

function verdict({ readiness }: Summary): Element {
  const checks = readiness.checks.map(({ check, result, detail, fix }) =>
    element(
      'li',
      {},
      element('span', { class: `result ${result}` }, RESULT_WORDS[result]),
      element('strong', {}, CHECK_TITLES[check]),
      element('div', {}, detail, fix && element('p', { class: 'quiet' }, 'Next: ', ...withCode(fix))),
    ),
  );
  const meaning =
    'kubenudge wakes a controller when one of its cloud resources changes, so that the controller can check far less ' +
    'often. These checks say whether those long polls can be relied on.';
  return element(
    'section',
    { class: `card verdict${readiness.ready ? ' ready' : ''}` },
    element('h1', {}, verdictOf(readiness)),
    element('p', { class: 'quiet' }, meaning),
    element('ul', { class: 'checks' }, ...checks),
  );
}

const tile = (title: string, figure: string, about: string): Element =>
  element(
    'section',
    { class: 'card tile' },
    element('h2', {}, title),
    element('p', { class: 'figure' }, figure),
    element('p', { class: 'quiet' }, about),
  );

function savedTile({ savings: { watchedSeconds, totals } }: Summary): Element {
  const { saved, before, spared } = totals;
  if (watchedSeconds === 0) return tile('Reads saved', UNKNOWN, 'No time has been watched yet');
  const time = spelled(watchedSeconds);
  if (saved > 0) return tile('Reads saved', percent(saved, before), `${whole(saved)} in ${time}, computed`);
  return tile('Reads saved', 'None', spared > 0 ? 'More were caused than spared' : `No long polls in ${time}`);
}

function tiles(summary: Summary): Child[] {
  const { totals, callers, savings } = summary;
  const { lead } = totals;
  const { cost } = savings;
  const noCost = savings.watchedSeconds > 0 ? 'Known only for the whole stack' : 'No time has been watched yet';
  return [
    savedTile(summary),
    tile('Outside changes', whole(totals.changes), `By ${counted(callers.length, 'caller')}`),
    lead
      ? tile('Time to correction', spelled(lead.medianSeconds, 'symbol'), `The median of ${whole(lead.count)}`)
      : tile('Time to correction', UNKNOWN, 'No correction followed an event'),
    cost
      ? tile('Cost of the stack', dollars(cost.dollarsPerMonth), 'A month, computed')
      : tile('Cost of the stack', UNKNOWN, noCost),
  ];
}

function footer(summary: Summary): Element {
  const { savings, cannotKnow } = summary;
  const notes = [
    `${savingsSentence(savings)} ${correctionsSentence(summary)}`,
    `Counted: ${savings.method.counted}. Computed: ${savings.method.computed}.`,
    formatAssumed(savings.assumedIntervals).replaceAll('\n', ' '),
    ...cannotKnow,
  ];
  return element('footer', {}, ...notes.map((note) => note && element('p', {}, ...withCode(note))));
}

export function formatPage(summary: Summary, facts: Facts, title = 'kubenudge report'): string {
  const head = element(
    'head',
    {},
    element('meta', { charset: 'utf-8' }),
    element('meta', { 'http-equiv': 'Content-Security-Policy', content: POLICY }),
    element('meta', { name: 'viewport', content: 'width=device-width, initial-scale=1' }),
    element('title', {}, title),
    element('style', {}, STYLE.replaceAll('\n', ' ')),
  );
  const main = element(
    'main',
    {},
    header(summary, facts, title),
    verdict(summary),
    element('div', { class: 'tiles' }, ...tiles(summary)),
    element('div', { class: 'charts' }, ...cardsOf(summary, facts)),
    footer(summary),
  );
  return `<!doctype html>\n${element('html', { lang: 'en' }, head, element('body', {}, main)).outerHTML}\n`;
}
