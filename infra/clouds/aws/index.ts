import { stringify } from 'yaml';
import { AWS } from '../../../shared/clouds/aws/settings.ts';
import { InputError, parseInput } from '../../../shared/errors.ts';
import { awsAccount } from '../../../shared/fields.ts';
import type { CloudInfra } from '../cloud.ts';
import { memberCloudFormation } from './members/cloudformation.ts';
import { memberTerraform } from './members/terraform.ts';
import { signals } from './signals.ts';

export const aws: CloudInfra = {
  ...AWS,
  signals,
  template(deployment, flags, read) {
    const account = flags.account === undefined ? undefined : parseInput(awsAccount, flags.account, '--account');
    const member = { ...deployment, account, trail: flags.trail === true };
    if (flags.format === 'terraform') {
      if (flags.json) throw new InputError('--json is for CloudFormation; Terraform is printed as HCL');
      return memberTerraform(member, read);
    }
    const resources = memberCloudFormation(member);
    // CloudFormation reads YAML 1.1, in which a bare date is not text, and it knows no aliases.
    return flags.json
      ? resources
      : stringify(resources, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 }).trimEnd();
  },
};
