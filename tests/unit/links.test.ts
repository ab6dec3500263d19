import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const read = (file: string) => readFileSync(join(ROOT, file), 'utf8');
const filesIn = (folder: string, pattern: RegExp) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => pattern.test(name))
    .map((name) => join(folder, name));
const proseOf = (page: string) => read(page).replace(/^ *```.*?^ *```/gms, '');

const MANUAL = filesIn('docs', /\.md$/);
const METHODS = filesIn('tests', /README\.md$/);
const PAGES = ['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', ...MANUAL, ...METHODS];
const SOURCES = [
  ...['cli', 'functions', 'infra', 'shared', 'tests', 'worker'].flatMap((folder) =>
    filesIn(folder, /\.(ts|tf|ya?ml)$/),
  ),
  ...['kubenudge.yaml', 'serverless.yml'],
];

/** The anchors that GitHub gives a page's headings. */
const anchorsOf = (page: string) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

const linksOf = (page: string) =>
  [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    from: page,
    file: path ? join(dirname(page), path) : page,
    anchor,
  }));

const isBroken = ({ file, anchor }) => !existsSync(join(ROOT, file)) || (anchor && !anchorsOf(file).includes(anchor));

test('every link in the manual leads to a file and a heading', () => {
  const links = PAGES.flatMap(linksOf);
  expect(links.filter(({ anchor }) => anchor).length).toBeGreaterThan(0);
  expect(links.filter(isBroken)).toEqual([]);
});

test('every source file or folder that the manual names exists', () => {
  const paths = PAGES.flatMap((from) =>
    [...read(from).matchAll(/`((?:cli|functions|infra|shared|tests|worker)\/[a-z\d./-]*)`/g)].map(([, file]) => ({
      from,
      file,
    })),
  );
  expect(paths.length).toBeGreaterThan(0);
  expect(paths.filter(isBroken)).toEqual([]);
});

test('every page and heading that code, templates and alarms name exists', () => {
  const links = SOURCES.flatMap((from) =>
    [...read(from).matchAll(/(docs\/[\w-]+\.md|tests\/[\w/]*README\.md)(?:#([\w-]+))?/g)].map(([, file, anchor]) => ({
      from,
      file,
      anchor,
    })),
  );
  expect(links.length).toBeGreaterThan(0);
  expect(links.filter(isBroken)).toEqual([]);
});

test("the tests' README leads to the method of every suite", () => {
  const linked = linksOf('tests/README.md').map(({ file }) => file);
  expect(METHODS.filter((page) => !linked.includes(page))).toEqual([]);
});

test('the README leads to every page', () => {
  const linked = linksOf('README.md').map(({ file }) => file);
  expect(MANUAL.filter((page) => !linked.includes(page))).toEqual([]);
});
