/** The page of `report --html` in headless Chromium. KUBENUDGE_SCREENSHOTS names a folder for pictures of each case. */
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { range } from 'es-toolkit';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { formatPage } from '../../cli/commands/report/page/page.ts';
import { summarise } from '../../cli/commands/report/summary.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../shared/clock.ts';
import { dayOf } from '../../shared/table/meter.ts';
import { runCli } from '../support/cli.ts';
import { toolPath } from '../support/tools.ts';
import { clusterFacts, driftRows, factsOf, feedFacts, readsOf, SINCE, tallyOf, UNTIL } from '../unit/report/facts.ts';

const SCREENS = { desktop: { width: 1100, height: 800 }, phone: { width: 360, height: 740 } };

/** The width of an A4 page within its margins. */
const PAPER = { width: 703, height: 1030 };

const HOSTILE = [
  '<script>document.title = "ran"</script>',
  '"><img src=/load onerror="document.title = 1">',
  '</title></svg><iframe src=/load></iframe>',
  '</style><style>@import "/load"; * { display: none }',
  '&lt;b&gt; &amp; `code` <!--',
  'gnp.\u202eexe\u0007',
  'W'.repeat(256),
  '__proto__',
];

const CASES = {
  ready: factsOf(),
  empty: factsOf({ since: new Date(UNTIL).toISOString(), clusters: [], feeds: [], tally: tallyOf(), reads: [] }),
  costly: factsOf({ reads: [readsOf('Queue.sqs.aws.upbound.io', '111122223333', { baseline: 900, nudges: 70 })] }),
  large: factsOf({
    clusters: range(12).map((index) => clusterFacts({ name: `cluster-${index}`, objects: 20_000 })),
    feeds: range(160).map((index) =>
      feedFacts({
        feed: `${111122223000 + index}/eu-west-1`,
        heardSince: SINCE + (index === 3 ? 2 * DAY : 0),
        gaps: range(Math.max(4 - index, 0)).map((gap) => {
          const from = UNTIL - (gap * 31 + index * 7 + 9) * HOUR;
          return { from, until: from + (gap * 90 + 20) * MINUTE };
        }),
      }),
    ),
    tally: tallyOf(
      ...range(900).flatMap((index) =>
        driftRows(`team-${Math.floor(Math.sqrt(index % 140))}`, (index * index) % 167, (1 + (index % 23)) * SECOND),
      ),
    ),
    reads: range(40).map((index) => ({
      ...readsOf(`Kind${index % 11}.ec2.aws.m.upbound.io`, `${111122223000 + index}`, {
        baseline: 4e7 / (index + 1),
        spared: 3.6e7 / (index + 1),
      }),
      cluster: 'cluster-0',
    })),
    days: range(396, -1, -1).map((ago) => ({ day: dayOf(UNTIL - ago * DAY), counts: { spared: 2e7 - ago * 4e4 } })),
  }),
  hostile: factsOf({
    place: { namespace: HOSTILE[1] },
    clusters: [
      clusterFacts({ assumedIntervals: HOSTILE.map((name) => ({ provider: name, pollSeconds: 60, because: name })) }),
      ...HOSTILE.map((name) => clusterFacts({ name, hasControllerRole: false, guard: 'missing' })),
    ],
    feeds: HOSTILE.map((feed) => feedFacts({ feed, state: 'silent', gaps: [{ from: UNTIL - DAY, until: UNTIL }] })),
    tally: tallyOf(...HOSTILE.flatMap((caller) => driftRows(caller))),
    reads: HOSTILE.map((name) => ({ ...readsOf(name, name, { baseline: 90, spared: 80 }), namespace: HOSTILE[1] })),
  }),
};

let browser: Browser;
let folder: string;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'kubenudge-page-'));
  // Playwright's own flags turn off the rest of what Chromium would fetch by itself.
  browser = await chromium.launch({ executablePath: toolPath('chromium'), args: ['--disable-gpu', '--disable-quic'] });
});

afterAll(async () => {
  await browser?.close();
  await rm(folder, { recursive: true, force: true });
});

/** Opens a file as its reader would. `problems` has every request besides the file, and all that the console says. */
async function open(file: string, viewport = SCREENS.desktop, options = {}) {
  const page = await browser.newPage({ viewport, offline: true, ...options });
  onTestFinished(() => page.close());
  const url = pathToFileURL(file).href;
  const problems: string[] = [];
  page.on('request', (request) => request.url() !== url && problems.push(request.url()));
  page.on('console', (message) => problems.push(message.text()));
  await page.goto(url);
  return { page, problems };
}

async function fileOf(name: keyof typeof CASES) {
  const file = join(folder, `${name}.html`);
  await writeFile(file, formatPage(summarise(CASES[name]), CASES[name]));
  return file;
}

async function keep(page, name: string) {
  const { KUBENUDGE_SCREENSHOTS } = process.env;
  if (KUBENUDGE_SCREENSHOTS)
    await page.screenshot({ path: join(KUBENUDGE_SCREENSHOTS, `${name}.png`), fullPage: true });
}

/** What sticks out of its card or of the page. */
const overflowsOf = (page) =>
  page.$$eval('.card, .card :is(h1, h2, p, li, table, svg), header, footer p', (all) =>
    all
      .filter((each) => {
        const room = (each.parentElement.closest('.card') ?? document.documentElement).getBoundingClientRect();
        const isClipped = each.tagName !== 'svg' && each.scrollWidth > each.clientWidth + 1;
        return isClipped || each.getBoundingClientRect().right > room.right + 1;
      })
      .map((each) => each.textContent.slice(0, 60)),
  );

const labelsOf = (page, chart: string) =>
  page.$$eval(`svg[aria-label="${chart}"] :is(rect, path)[aria-label]`, (bars) => bars.map((bar) => bar.ariaLabel));

describe.each(Object.keys(CASES))('the %s page', (name) => {
  test.each(Object.keys(SCREENS))('loads nothing, fits a %s and can be read there', async (screen) => {
    const { page, problems } = await open(await fileOf(name), SCREENS[screen]);
    await keep(page, `${name}-${screen}`);
    expect(await overflowsOf(page)).toEqual([]);
    const sizes = await page.$$eval('svg', (charts) => charts.map((chart) => 12 * chart.getScreenCTM().a));
    expect(sizes.filter((pixels) => pixels < 8.5)).toEqual([]);
    expect(await page.innerText('body')).not.toMatch(/NaN|undefined|Infinity|Invalid/);
    expect(problems).toEqual([]);
  });

  test('prints on three sheets at most, with no card split', async () => {
    const { page } = await open(await fileOf(name), PAPER);
    await page.emulateMedia({ media: 'print' });
    await keep(page, `${name}-print`);
    expect(await overflowsOf(page)).toEqual([]);
    const heights = await page.$$eval('.card', (cards) => cards.map((card) => card.offsetHeight));
    expect(Math.max(...heights)).toBeLessThan(PAPER.height);
    const sheets = (await page.pdf({ format: 'A4' })).toString('latin1').match(/\/Type \/Page\b/g);
    expect(sheets.length).toBeLessThanOrEqual(3);
  });
});

test('the verdict comes first, and each bar says what it stands for', async () => {
  const { page } = await open(await fileOf('ready'), SCREENS.desktop, { javaScriptEnabled: false });
  expect(await page.locator('main section').first().locator('h1').innerText()).toBe('Long polls are safe');
  expect(await labelsOf(page, 'Reads before and after')).toEqual([
    'Queue.sqs.aws.upbound.io: 1008000 reads with short polls',
    'Queue.sqs.aws.upbound.io: 15000 reads with kubenudge',
  ]);
  expect(await labelsOf(page, 'Changes by caller')).toEqual(['operator: 1 change']);
  expect((await labelsOf(page, 'Changes by day')).slice(-2)).toEqual(['9 Mar: 0 changes', '10 Mar: 1 change']);
  expect(await labelsOf(page, 'Time to correction')).toContain('up to 10 s: 1 correction');
});

test('an empty stack gets words in place of charts, and no figure that was not watched', async () => {
  const { page } = await open(await fileOf('empty'));
  expect(await page.innerText('h1')).toBe('Long polls are not yet proven safe');
  expect([await page.locator('svg').count(), await page.locator('.empty').count()]).toEqual([0, 6]);
  expect(await page.locator('.figure').allInnerTexts()).toEqual(['–', '0', '–', '–']);
});

test('a large stack is told what the charts leave out', async () => {
  const { page } = await open(await fileOf('large'));
  expect((await page.innerText('main')).match(/(?<=Not shown: ).*(?=\.)/g)).toEqual([
    '3 kinds',
    '32 accounts',
    '4 callers',
    '152 feeds',
  ]);
});

test('hostile names stay text, even without the policy', async () => {
  const { page, problems } = await open(await fileOf('hostile'), SCREENS.desktop, { bypassCSP: true });
  expect(await page.locator('script, img, iframe, b, a, link, [onerror], main > style').count()).toBe(0);
  const shown = HOSTILE.map((name) => `${name.replace('\u202e', '\\u202e').replace('\u0007', '\\u0007')}: 1 change`);
  expect(await labelsOf(page, 'Changes by caller')).toEqual(shown);
  expect(
    await page.locator('svg[aria-label="Changes by caller"] [aria-label$=change] > title').allTextContents(),
  ).toEqual(shown);
  expect([await page.title(), problems]).toEqual(['kubenudge report', []]);
});

test('the policy stops a script and a load that got through all the same', async () => {
  const file = join(folder, 'tampered.html');
  const html = formatPage(summarise(CASES.ready), CASES.ready);
  await writeFile(file, html.replace('<main>', `<main>${HOSTILE[0]}<img src="picture.png">`));
  const { page, problems } = await open(file);
  expect(await page.title()).toBe('kubenudge report');
  expect(problems.filter((line) => line.includes('Content Security Policy'))).toHaveLength(2);
});

test("the demo's page says that it is the demo's, and shows what its run did", async () => {
  const file = join(folder, 'demo.html');
  expect(await runCli(['demo', '--html', file])).toMatchObject({ code: 0 });
  const { page, problems } = await open(file);
  await keep(page, 'demo');
  expect(await page.innerText('header')).toContain('demo');
  const [before, after] = (await labelsOf(page, 'Reads before and after')).map((label) => Number(/\d+/.exec(label)));
  expect(after).toBeLessThan(before);
  expect(await labelsOf(page, 'Changes by caller')).toHaveLength(3);
  expect([await page.locator('.empty').count(), problems]).toEqual([0, []]);
});
