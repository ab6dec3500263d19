/** The page is built as a document and never by joining text, so a name from a cloud or a cluster cannot become markup. */
import { DOMParser } from 'linkedom';
import { plain } from '../../../output.ts';

export const document = new DOMParser().parseFromString('<html></html>', 'text/html');

export type Element = ReturnType<typeof document.createElement>;

/** What is false or undefined is left out. */
export type Child = Element | string | false | undefined;

/** Attributes must hold nothing but our own words. */
export function element(tag: string, attributes: Readonly<Record<string, string>>, ...children: Child[]): Element {
  const made = document.createElement(tag, {});
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  for (const child of children) if (child) made.append(typeof child === 'string' ? plain(child) : child);
  return made;
}

/** Shows what stands between backticks as code. */
export const withCode = (text: string): Child[] =>
  text.split('`').map((part, index) => (index % 2 === 1 ? element('code', {}, part) : part));
