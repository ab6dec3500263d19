/** The reasons for a nudge. */
export const PURPOSE_NAMES = [
  'change',
  'catch-up',
  'manual',
  'follow-up',
  'check',
  'confirm',
  'grant',
  'withdrawal',
  'stand-in',
  'renewal',
] as const;

export type Purpose = (typeof PURPOSE_NAMES)[number];

/**
 * The order in which work gets its budgets: warnings and manual nudges; changes; withdrawals of long polls; sweeps,
 * standing in, catch-ups and own writes; grants of long polls.
 */
export const WORK_CLASSES = ['urgent', 'normal', 'withdrawal', 'bulk', 'grant'] as const;

export type WorkClass = (typeof WORK_CLASSES)[number];

/** Whether someone is likely to be waiting for work of this class. */
export const isPrompt = (of: WorkClass): boolean => of === 'urgent' || of === 'normal';

interface PurposeRules {
  /** The class of such work, unless whoever queues it knows better. */
  readonly class: WorkClass;
  /**
   * When it writes a token: `always`, `while-unsettled` or `never`. With `interval` it writes the poll interval
   * instead. Work that follows an earlier nudge may also end unpatched, once a newer nudge has replaced that one.
   */
  readonly patches: 'always' | 'while-unsettled' | 'never' | 'interval';
  /**
   * An operator waits for this very nudge. No nudge of another purpose does its work, and its answer is always looked
   * for.
   */
  readonly awaited: boolean;
  /** The change may be so recent that a service whose reads lag does not show it yet. */
  readonly recentChange: boolean;
  /** Whether an attempt that fails or is put off leads to another. */
  readonly retried: boolean;
  /**
   * Where its results go: into its target's records, the log and the metrics of nudges, or only into the record that
   * the stack keeps of the cluster's guard.
   */
  readonly recordedFor: 'target' | 'guard';
}

const USUAL = { awaited: false, recentChange: false, retried: true, recordedFor: 'target' } as const;

/** All that sets one purpose apart from another. */
export const PURPOSES: Readonly<Record<Purpose, PurposeRules>> = {
  /** An event reported a change. */
  change: { ...USUAL, class: 'normal', patches: 'always', recentChange: true },
  /** An event may have been missed: the route is new, or the target is being swept. */
  'catch-up': { ...USUAL, class: 'bulk', patches: 'always' },
  /** The target has a long poll, and events may not reach it. The nudge takes the place of a short poll. */
  'stand-in': { ...USUAL, class: 'bulk', patches: 'always' },
  /** An operator asked for it. */
  manual: { ...USUAL, class: 'urgent', patches: 'always', awaited: true },
  /** A second nudge, because the service's reads lag its writes. */
  'follow-up': { ...USUAL, class: 'normal', patches: 'always' },
  /** A look at whether an operation in the cloud has ended. */
  check: { ...USUAL, class: 'normal', patches: 'while-unsettled' },
  /** A look at whether the controller has answered. */
  confirm: { ...USUAL, class: 'normal', patches: 'never' },
  /** The target gets a long poll. */
  grant: { ...USUAL, class: 'grant', patches: 'interval' },
  /** The target's long poll is taken back. */
  withdrawal: { ...USUAL, class: 'withdrawal', patches: 'interval' },
  /**
   * The cluster's Lease is renewed. That takes the same way as a withdrawal, and so proves that one would arrive. It
   * spends no budget, so it may go first. It is not retried, since the next sync brings a newer renewal.
   */
  renewal: { ...USUAL, class: 'urgent', patches: 'never', retried: false, recordedFor: 'guard' },
};

/** A refresh wakes its target although no change is known. Any one refresh can do the work of another. */
export const isRefresh = ({ purpose }: { readonly purpose: Purpose }): boolean =>
  purpose === 'catch-up' || purpose === 'stand-in';
