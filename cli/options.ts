import { Option } from 'commander';

export const configOption = (description = 'the settings (default: kubenudge.yaml, if there is one)'): Option =>
  new Option('--config <file>', description);
