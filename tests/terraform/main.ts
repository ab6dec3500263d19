/**
 * Changes and destroys resources with the real Terraform provider, and checks that its calls wake the upjet objects
 * that hold them. tests/terraform/README.md has the method.
 *
 * Usage: tsx tests/terraform/main.ts [--recording FOLDER] [--score-only] [--checkout FOLDER] [--unchanged]
 *   [--sample | TYPE...]
 */
import { parseArgs } from 'node:util';
import pMap from 'p-map';
import { record } from './record.ts';
import { startRecorder } from './recorder.ts';
import { readRecording, writeRecording } from './recordings.ts';
import { isMissed, report, unchangedSettings } from './report.ts';
import { SCENARIOS } from './scenarios.ts';
import { score } from './score.ts';

const SCENARIOS_AT_ONCE = 6;

/** Common kinds that together use every protocol, and those that have missed before. */
const SAMPLE =
  `instance db_instance s3_bucket sqs_queue lambda_function dynamodb_table eks_node_group security_group route
  network_interface ec2_transit_gateway_vpc_attachment iam_role iam_role_policy_attachment s3_bucket_policy sns_topic
  lb_listener_rule route53_record kms_key secretsmanager_secret`.split(/\s+/);

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    recording: { type: 'string', default: '.tools/terraform-recording' },
    'score-only': { type: 'boolean' },
    sample: { type: 'boolean' },
    unchanged: { type: 'boolean' },
    checkout: { type: 'string', default: '.' },
  },
});
const types = positionals.length > 0 ? positionals : options.sample ? SAMPLE : Object.keys(SCENARIOS);
const unknown = types.filter((type) => !Object.hasOwn(SCENARIOS, type));
if (unknown.length > 0) throw new Error(`tests/terraform/scenarios.yaml has no ${unknown.join(', ')}`);

if (!options['score-only']) {
  const recorder = await startRecorder();
  try {
    const save = async (type: string) => writeRecording(options.recording, await record(recorder, type));
    await pMap(types, save, { concurrency: SCENARIOS_AT_ONCE, stopOnError: false });
  } finally {
    await recorder.stop();
  }
}

const recordings = types.map((type) => readRecording(options.recording, type));
const steps = await score(recordings, options.checkout);
if (options.unchanged) console.log(unchangedSettings(recordings));
console.log(report(recordings, steps));
process.exitCode = steps.some((step) => step.covered && isMissed(step)) ? 1 : 0;
