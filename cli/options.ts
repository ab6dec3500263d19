import { Option } from 'commander';

export const configOption = (description = 'the settings (default: kubenudge.yaml, if there is one)'): Option =>
  new Option('--config <file>', description);

/** A flag that cannot be given together with the named others. */
export const exclusiveOption = (flags: string, description: string, ...conflicts: string[]): Option =>
  new Option(flags, description).conflicts(conflicts);
