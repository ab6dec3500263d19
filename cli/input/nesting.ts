/** JSON.parse has no limit on nesting, and a few megabytes of brackets fill the heap. So they are counted first. */
import { parseJson } from '../../shared/json.ts';
import { LIMITS } from '../../shared/limits.ts';

interface Nesting {
  /** The brackets that are open at the end of the text. */
  readonly depth: number;
  readonly deepest: number;
  readonly endsInString: boolean;
}

/** Counts the brackets outside the strings of some JSON, which starts with `open` of them open. */
export function nestingOf(text: string, open = 0): Nesting {
  let [depth, deepest, quoted] = [open, open, false];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') quoted = !quoted;
    else if (quoted) at += character === '\\' ? 1 : 0;
    else if (character === '{' || character === '[') deepest = Math.max(deepest, ++depth);
    else if (character === '}' || character === ']') depth--;
  }
  return { depth, deepest, endsInString: quoted };
}

/** The value that a text holds, or undefined if it is not JSON or is nested too deep. */
export const parseShallowJson = (text: string): unknown =>
  nestingOf(text).deepest > LIMITS.documentDepth ? undefined : parseJson(text);
