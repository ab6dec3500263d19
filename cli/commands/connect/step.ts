/** One thing that `connect` sees to. All steps are planned and shown before the first one runs. */
export interface Step {
  readonly change: 'add' | 'change' | 'keep';
  readonly what: string;
  /** It is not called for a step that keeps what is there. */
  run(): Promise<unknown>;
}
