/** Files that users give by mistake: a pattern for how each one starts, and advice on what to give instead. */
type Mistakes = readonly (readonly [looks: RegExp, advice: string])[];

const ARCHIVES: Mistakes = [
  [/^(PK\p{Cc}{2}|.{0,257}ustar)/su, 'a zip or tar archive or a workbook; unpack an archive and give its folder'],
  [/^\s*<(!doctype|html|\?xml)/i, 'a web page or XML, as a download that failed leaves it'],
];

const IN_PLACE_OF_EVENTS: Mistakes = [
  ...ARCHIVES,
  [
    /Event source"?\s*[,;\t]\s*"?Event name|Event name"?\s*[,;\t]\s*"?Event time|Event time"?\s*[,;\t].*Event name/i,
    `the CSV of CloudTrail's console, which holds no request parameters; choose "Download as JSON" there`,
  ],
  [
    /^\s*apiVersion:|"apiVersion"\s*:\s*"(v1|[\w.-]+\/v\d\w*)"/m,
    'Kubernetes objects; give those to --objects, and a file of events after it',
  ],
  [
    /"s3ObjectKey|ObjectCreated:/,
    'notices that CloudTrail has delivered logs to S3; download those logs and give their folder',
  ],
  [
    /"QueryResultRows"|"ResultSet"|\beventsource\b.*\beventname\b|\beventname\b.*\beventsource\b/s,
    "rows from Athena or CloudTrail Lake, which are not whole records; give the trail's logs or `lookup-events`",
  ],
  [/"@ptr"|@timestamp/, 'results of Logs Insights with no event in @message; add `fields @message` to the query'],
  [
    /"Event(Id|Name|Time)"/,
    "summaries from `lookup-events` without their records; leave out --query, or use 'Events[].CloudTrailEvent'",
  ],
  [/^ERROR: \(gcloud\./m, 'an error of gcloud, not its output'],
  [
    /protopayload_auditlog|protoPayload\.methodName.*[,;\t]/,
    'rows from BigQuery or the Logs Explorer, which are not whole entries; give what `gcloud logging read` prints',
  ],
  [/"operationName"/, "Azure's activity log; kubenudge reads the events of Event Grid"],
  [/"(ReceiptHandle|receiptHandle|TopicArn)"/, 'messages of SQS or SNS whose bodies are not events'],
  [/"(logStreamName|ingestionTime|logEvents)"/, 'lines from CloudWatch Logs that are not events; check the log group'],
  [/^\s*(An error occurred|Unable to locate credentials|aws: error)/m, 'an error of the AWS CLI, not its output'],
  [/^(\s*[\w.-]+:( |\r?$)|- \w+: |-{20})/m, 'YAML or a table; save it with `--output json`'],
  [/^([^{[\n,;\t]*[,;\t]){2}[^{[\n]*$/m, 'a table without whole events; save them as JSON'],
];

const IN_PLACE_OF_OBJECTS: Mistakes = [
  ...ARCHIVES,
  [/^(NAMESPACE|NAME) {2,}[A-Z]|^Name: {2,}\S/m, 'what kubectl prints for people; use `kubectl get -o yaml`'],
  [/\{\{-? *(if|include|range|with|\.Values|\.Release)\b/, "a chart's template; use what `helm template` makes of it"],
  [
    /^(USER-SUPPLIED VALUES|COMPUTED VALUES|reconcile):/m,
    "a chart's values; use `helm get manifest` or `helm template`",
  ],
  // A Kubernetes object may hold an EventBridge pattern with these fields, so a text with `apiVersion` does not count.
  [
    /^(?!.*apiVersion).*"(detail-type|eventSource|CloudTrailEvent)\\?"/s,
    'events; --objects takes what `kubectl get -o yaml` prints',
  ],
];

/** Only this much of a text is looked at, so that no pattern can be slow. */
const START_LENGTH = 2000;

function recognise(mistakes: Mistakes, text: string): string | undefined {
  const start = text.slice(0, START_LENGTH);
  const advice = mistakes.find(([looks]) => looks.test(start))?.[1];
  return advice && `it looks like ${advice}`;
}

/** What a text that holds no event looks like, as a clause, if it is a usual mistake. */
export const mistakenForEvents = (text: string): string | undefined => recognise(IN_PLACE_OF_EVENTS, text);

/** The same for a text that holds no object. */
export const mistakenForObjects = (text: string): string | undefined => recognise(IN_PLACE_OF_OBJECTS, text);
