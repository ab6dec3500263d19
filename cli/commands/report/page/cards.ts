/** The part of the page below its verdict: one card for each question, with a chart or a word on why there is none. */
import { range, sumBy, uniq } from 'es-toolkit';
import { DAY, HOUR, MINUTE, SECOND } from '../../../../shared/clock.ts';
import { groupBy } from '../../../../shared/collections.ts';
import { countUpTo, type Histogram } from '../../../../shared/model/tally.ts';
import { counted } from '../../../output.ts';
import type { Facts } from '../gather.ts';
import type { Summary } from '../summary.ts';
import { whole } from '../words.ts';
import { COLORS, columns, rankedBars, type Stretch, timelines } from './charts.ts';
import { type Child, type Element, element } from './html.ts';

/** Rows in one chart or table. The card says how many more there are. */
const SHOWN = 8;

/** A shorter period is shown by the hour. */
const BY_DAY_FROM = 2 * DAY;

/** A longer record of savings is shown by the month. */
const MOST_DAYS = 62;

const inUtc = (options: Intl.DateTimeFormatOptions) =>
  new Intl.DateTimeFormat('en-GB', { ...options, timeZone: 'UTC' }).format;
const formatDay = inUtc({ day: 'numeric', month: 'short' });
const formatMonth = inUtc({ month: 'short', year: 'numeric' });
const formatHour = inUtc({ hour: '2-digit', minute: '2-digit' });
export const formatTime = inUtc({ dateStyle: 'medium', timeStyle: 'short' });

const card = (title: string, about: string, ...content: Child[]): Element =>
  element('section', { class: 'card' }, element('h2', {}, title), element('p', { class: 'quiet' }, about), ...content);

const empty = (text: string): Element => element('p', { class: 'empty' }, text);

const more = ({ length }: readonly unknown[], noun: string): Child =>
  length > SHOWN && element('p', { class: 'quiet' }, `Not shown: ${counted(length - SHOWN, noun)}.`);

const legend = (colors: Readonly<Record<string, string>>): Element =>
  element(
    'p',
    { class: 'legend' },
    ...Object.entries(colors).map(([name, color]) =>
      element('span', {}, element('i', { style: `background: ${color}` }), name),
    ),
  );

function readsCard({ savings }: Summary): Element {
  const [title, about] = ['Reads before and after', 'How often controllers read the cloud, by kind.'];
  const kinds = savings.kinds.filter(({ before, after }) => before + after > 0);
  if (kinds.length === 0) return card(title, about, empty('No polls have been watched yet.'));
  const rows = kinds.slice(0, SHOWN).map(({ kind, before, after }) => ({
    name: kind,
    bars: [
      { value: before, color: COLORS.muted, label: `${kind}: ${counted(before, 'read')} with short polls` },
      { value: after, label: `${kind}: ${counted(after, 'read')} with kubenudge` },
    ],
  }));
  const key = legend({ 'With short polls alone': COLORS.muted, 'With kubenudge': COLORS.accent });
  return card(title, about, key, rankedBars(title, rows), more(kinds, 'kind'));
}

function accountsCard({ savings }: Summary): Element {
  const [title, about] = ['Reads by account', "Each read counts against its account's rate limits."];
  const accounts = savings.accounts.filter(({ before, after }) => before + after > 0);
  if (accounts.length === 0) return card(title, about, empty('No polls have been watched yet.'));
  const row = (tag: string, cells: readonly string[]): Element =>
    element('tr', {}, ...cells.map((cell) => element(tag, {}, cell)));
  const rows = accounts
    .slice(0, SHOWN)
    .map(({ account, before, after, saved }) => row('td', [account, ...[before, after, saved].map(whole)]));
  const table = element('table', {}, row('th', ['Account', 'Before', 'After', 'Saved']), ...rows);
  return card(title, about, table, more(accounts, 'account'));
}

/** The starts of all the hours or days that a span of time touches. */
const stepsOf = (from: number, until: number, step: number): number[] =>
  range(Math.floor(from / step), Math.floor(until / step) + 1).map((count) => count * step);

/** Absent until there are days to compare. It goes back further than the rest of the page. */
function trendCard({ savings: { days }, until }: Summary): Child {
  const [first] = days;
  if (!first || days.length < 3) return undefined;
  const steps = stepsOf(Date.parse(first.day), Date.parse(until), DAY);
  const [title, format] =
    steps.length > MOST_DAYS ? ['Reads saved by month', formatMonth] : ['Reads saved by day', formatDay];
  const watched = groupBy(days, ({ day }) => format(Date.parse(day)));
  const bars = uniq(steps.map((at) => format(at))).map((name) => {
    const some = watched.get(name);
    const value = sumBy(some ?? [], ({ saved }) => saved);
    return { name, value, label: `${name}: ${some ? `${counted(value, 'read')} saved` : 'not watched'}` };
  });
  return card(title, `All that is on record, since ${first.day}.`, columns(title, bars));
}

const NO_CHANGES = 'Nobody was heard to change a managed resource.';

function changesCard({ since, until, hours }: Summary): Element {
  const [from, to] = [Date.parse(since), Date.parse(until)];
  const [step, title, format] =
    to - from < BY_DAY_FROM ? [HOUR, 'Changes by hour', formatHour] : [DAY, 'Changes by day', formatDay];
  const about = 'Changes to managed resources, made from outside.';
  if (hours.length === 0) return card(title, about, empty(NO_CHANGES));
  // A stored sum counts whole, so its first changes may lie a little before the period.
  const stepOf = (hour: string): number => Math.floor(Math.min(Math.max(Date.parse(hour), from), to) / step) * step;
  const bars = stepsOf(from, to, step).map((at) => {
    const value = sumBy(hours, ({ hour, changes }) => (stepOf(hour) === at ? changes : 0));
    return { name: format(at), value, label: `${format(at)}: ${counted(value, 'change')}` };
  });
  return card(title, about, columns(title, bars));
}

function callersCard({ callers, vias }: Summary): Element {
  const [title, about] = ['Changes by caller', 'Who made those changes.'];
  if (callers.length === 0) return card(title, about, empty(NO_CHANGES));
  const rows = callers.slice(0, SHOWN).map(({ caller, changes }) => ({
    name: caller,
    bars: [{ value: changes, label: `${caller}: ${counted(changes, 'change')}` }],
  }));
  const ways = vias.map(({ via, changes }) => `${via} ${whole(changes)}`).join(', ');
  const byWay = element('p', { class: 'quiet' }, `Made through: ${ways}.`);
  return card(title, about, rankedBars(title, rows), more(callers, 'caller'), byWay);
}

const WAITS = [
  { name: '2 s', upTo: 2 * SECOND },
  { name: '10 s', upTo: 10 * SECOND },
  { name: '1 min', upTo: MINUTE },
  { name: '10 min', upTo: 10 * MINUTE },
  { name: '1 h', upTo: HOUR },
  { name: 'longer', upTo: Number.POSITIVE_INFINITY },
];

function correctionCard(lead: Histogram | undefined, { clusters }: Facts): Element {
  const [title, about] = ['Time to correction', 'Corrections by how soon they followed their event.'];
  if (!lead) {
    const canKnow = clusters.some(({ hasControllerRole }) => hasControllerRole);
    const why = canKnow ? 'No change was followed by a correction.' : 'This needs a registered controller role.';
    return card(title, about, empty(why));
  }
  const bars = WAITS.map(({ name, upTo }, index) => {
    const value = countUpTo(lead, upTo) - countUpTo(lead, WAITS[index - 1]?.upTo ?? 0);
    return { name, value, label: `${Number.isFinite(upTo) ? `up to ${name}` : name}: ${counted(value, 'correction')}` };
  });
  return card(title, about, columns(title, bars));
}

function feedsCard({ feeds, since, until }: Facts): Element {
  const [title, about] = ['Feeds and their gaps', 'A feed is the events of one account and region.'];
  if (feeds.length === 0) return card(title, about, empty('No feed has been heard, and no object depends on one.'));
  const period = { from: Date.parse(since), until: Date.parse(until) };
  const lost = ({ gaps }: Facts['feeds'][number]): number => sumBy(gaps, (gap) => gap.until - gap.from);
  const worstFirst = feeds.toSorted(
    (a, b) => Number(a.state === 'live') - Number(b.state === 'live') || lost(b) - lost(a) || b.routes - a.routes,
  );
  const rows = worstFirst.slice(0, SHOWN).map(({ feed, state, gaps, heardSince = period.until }) => {
    const heard = {
      from: Math.max(heardSince, period.from),
      until: period.until,
      color: COLORS.good,
      label: `${feed}: heard`,
    };
    const stretches: Stretch[] = [
      { ...period, color: COLORS.muted, label: `${feed}: not heard yet` },
      ...(heard.from < heard.until ? [heard] : []),
      ...gaps.map((gap) => ({
        ...gap,
        color: COLORS.bad,
        label: `${feed}: a gap from ${formatTime(gap.from)} to ${formatTime(gap.until)}`,
      })),
    ];
    return { name: `${feed}: ${state}, ${counted(gaps.length, 'gap')}`, stretches };
  });
  const key = legend({ Heard: COLORS.good, Gap: COLORS.bad, 'Not heard yet': COLORS.muted });
  return card(title, about, key, timelines(title, period, rows, formatTime), more(feeds, 'feed'));
}

/** The cards fill two columns, and are ordered so that neighbours are of about the same height. */
export const cardsOf = (summary: Summary, facts: Facts): Element[] => [
  readsCard(summary),
  element('div', { class: 'stacked' }, trendCard(summary), accountsCard(summary)),
  changesCard(summary),
  correctionCard(facts.tally.rows.find(({ by }) => by === 'total')?.durations.lead, facts),
  callersCard(summary),
  feedsCard(facts),
];
