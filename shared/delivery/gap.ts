import type { Timing } from '../config/schema.ts';

/** `dueAt` is when a target's last nudge is due, and `gap` is how long after that the next one has to wait. */
export interface Gap {
  readonly dueAt: number;
  readonly gap: number;
}

export const NO_GAP: Gap = { dueAt: 0, gap: 0 };

/** When the next nudge is due. Each nudge doubles the gap, so any loop slows down. A quiet spell resets the gap. */
export function nextGap(last: Gap, now: number, timing: Timing): Gap & { readonly looping: boolean } {
  // A trailing nudge waits a margin past the gap, so that every event within the gap can merge into it.
  const gapEnds = last.dueAt + last.gap;
  const quiet = last.gap === 0 || now - last.dueAt > timing.longestGap;
  return {
    dueAt: now >= gapEnds ? now : gapEnds + timing.clockMargin,
    gap: quiet ? timing.firstGap : Math.min(last.gap * 2, timing.longestGap),
    looping: !quiet && last.gap >= timing.longestGap,
  };
}
