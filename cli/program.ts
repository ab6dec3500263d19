import { Command, CommanderError } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { InputError, OperationError } from '../shared/errors.ts';
import { ClusterError } from '../shared/kubernetes/errors.ts';
import { withHelp } from './help.ts';
import { note } from './output.ts';

type Load = () => Promise<{ register(program: Command): void }>;

/** The commands, under their headings in --help. Each loads only when it is named, so that start-up stays quick. */
const COMMANDS: Readonly<Record<string, Readonly<Record<string, Load>>>> = {
  'Try it, with no AWS account:': {
    demo: () => import('./commands/demo/command.ts'),
    local: () => import('./commands/local.ts'),
    match: () => import('./commands/match/command.ts'),
    coverage: () => import('./commands/coverage/command.ts'),
  },
  'Set it up:': {
    init: () => import('./commands/init.ts'),
    package: () => import('./commands/package.ts'),
    deploy: () => import('./commands/deploy.ts'),
    connect: () => import('./commands/connect/command.ts'),
    subscriptions: () => import('./commands/subscriptions.ts'),
    clusters: () => import('./commands/clusters/command.ts'),
    worker: () => import('./commands/worker/command.ts'),
    guard: () => import('./commands/guard/command.ts'),
    remove: () => import('./commands/remove.ts'),
  },
  'Day to day:': {
    status: () => import('./commands/status.ts'),
    routes: () => import('./commands/routes/command.ts'),
    explain: () => import('./commands/explain.ts'),
    changes: () => import('./commands/changes/command.ts'),
    report: () => import('./commands/report/command.ts'),
    nudge: () => import('./commands/nudge.ts'),
    doctor: () => import('./commands/doctor.ts'),
  },
  'In an incident:': {
    pause: () => import('./commands/pause.ts'),
    resume: () => import('./commands/resume.ts'),
    sweep: () => import('./commands/sweep.ts'),
    redrive: () => import('./commands/redrive.ts'),
    polls: () => import('./commands/polls.ts'),
  },
};

const ALL = Object.entries(COMMANDS).flatMap(([heading, commands]) =>
  Object.entries(commands).map(([name, load]) => ({ heading, name, load })),
);

/** `help routes add` is `routes add --help`. Commander's own `help` takes one word, and suggests nothing for a typo. */
function expandHelp(args: readonly string[]): readonly string[] {
  const [first, ...topic] = args;
  if (first !== 'help' || topic.length === 0) return args;
  return ALL.some(({ name }) => name === topic[0]) ? [...topic, '--help'] : topic.slice(0, 1);
}

/** The program with the command that is named first, or with every command if none is. */
export async function createProgram([first]: readonly string[]): Promise<Command> {
  const program = new Command('kubenudge')
    .description('Wake the Crossplane or ACK controller that owns a cloud resource when that resource changes.')
    .version(manifest.version, '-V, --version', 'print the version')
    .enablePositionalOptions()
    .showSuggestionAfterError()
    .exitOverride();
  withHelp(program, { examples: ['demo', 'explain i-0123456789abcdef0', 'help routes'] });
  if (first === '--version' || first === '-V') return program;

  const named = ALL.filter(({ name }) => name === first);
  for (const { heading, load } of named.length > 0 ? named : ALL)
    (await load()).register(program.commandsGroup(heading));
  return program.commandsGroup('Help:').helpCommand('help [command]', "show a command's options and examples");
}

/** Runs the CLI and returns its exit code: 0 for success, 1 for a failed operation or check, 2 for bad usage or input. */
export async function run(argv: readonly string[]): Promise<number> {
  const args = expandHelp(argv.slice(2));
  const program = await createProgram(args);
  try {
    await program.parseAsync(args, { from: 'user' });
    return Number(process.exitCode ?? 0);
  } catch (error) {
    if (error instanceof CommanderError) {
      if (error.code === 'commander.unknownOption' && args[0]?.startsWith('-'))
        note('(Flags go after the command, as in `kubenudge status --region eu-west-1`.)');
      return error.exitCode === 0 ? 0 : 2;
    }
    if (!(error instanceof InputError || error instanceof OperationError || error instanceof ClusterError)) throw error;
    note(`error: ${error.message}`);
    return error instanceof InputError ? 2 : 1;
  }
}
