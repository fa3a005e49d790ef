export const MB = 1024 * 1024;
/** For `node --import`: the last line on stderr is then the process's peak memory, in bytes. */
export const PRINT_PEAK =
  "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS*1024))";

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

export async function millisecondsOf(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median time of each. They run interleaved, so that changes in the machine's load affect both alike. */
export async function compare(
  rounds: number,
  warmUp: number,
  contenders: ((round: number) => unknown)[],
): Promise<number[]> {
  const times = contenders.map((): number[] => []);
  for (let round = 0; round < warmUp + rounds; round++) {
    for (const [index, contender] of contenders.entries())
      times[index].push(await millisecondsOf(() => contender(round)));
  }
  return times.map((each) => median(each.slice(warmUp)));
}

/** Prints one ratio against its target, and fails the run when it is missed. */
export function report(what: string, [time, base]: number[], target: number): void {
  const ratio = time / base;
  console.log(`${what}: ${time.toFixed(1)} ms / ${base.toFixed(1)} ms = ${ratio.toFixed(2)} (target ${target})`);
  if (ratio > target) process.exitCode = 1;
}
