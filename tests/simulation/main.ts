import { Command, InvalidArgumentError, Option } from 'commander';
import { loadSimulation } from './load.ts';
import { MUTANTS } from './mutants.ts';
import { SCENARIOS } from './simulate.ts';

function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('Expected a whole number.');
  return Number(text);
}

const options = new Command('simulate')
  .description('Runs route, nudge and discover through seeded schedules of faults, and checks the guarantees.')
  .option('--schedules <count>', 'how many schedules to play', wholeNumber, 2000)
  .option('--seed <number>', 'the seed of the first; each further one takes the next', wholeNumber, 1)
  .addOption(new Option('--scenario <name>', 'play only this scenario').choices(SCENARIOS))
  .addOption(
    new Option('--mutant <name>', 'put this mistake into the source, and play its scenario').choices(
      Object.keys(MUTANTS),
    ),
  )
  .option('--trace', 'play one schedule and print all that happens')
  .parse()
  .opts();

const { simulate, replay } = await loadSimulation(MUTANTS[options.mutant]);
options.scenario ??= MUTANTS[options.mutant]?.scenario;

if (options.trace) {
  console.log(await replay(options.seed, options.scenario));
} else {
  const { tally, failure } = await simulate(options, (count) => count % 5000 || console.error(`${count} played`));
  if (failure) {
    console.log(options.mutant ? `${failure.report} --mutant ${options.mutant}` : failure.report);
    process.exitCode = 1;
  } else {
    for (const name of [...tally.keys()].sort()) console.log(`${String(tally.get(name)).padStart(10)}  ${name}`);
    const { user, system } = process.cpuUsage();
    const seconds = Math.round((user + system) / 1e6);
    console.log(`${options.schedules} schedules from seed ${options.seed} kept every guarantee (${seconds} s of CPU).`);
  }
}
