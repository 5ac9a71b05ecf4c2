const ROUNDS = 50;
/** Long enough to hold each contender's share of garbage collection. */
const ROUND_NS = 4e6;
const WARM_UP_NS = 120e6;

export const report = (fields) => console.log(JSON.stringify({ language: "node", ...fields }));

/** Each call must give something truthy, so a contender that gets the wrong answer stops the run. */
async function nsPerCall(call, calls) {
  const start = process.hrtime.bigint();
  for (let done = 0; done < calls; done++) {
    const result = call();
    if (!(result instanceof Promise ? await result : result)) throw new Error(`A wrong answer from ${call}`);
  }
  return Number(process.hrtime.bigint() - start) / calls;
}

function cpuNs() {
  const { user, system } = process.cpuUsage();
  return 1000 * (user + system);
}

/** Also warms the contender up. It goes by CPU time, so that a busy machine does not cut the compiler's work short. */
async function callsPerRound(call, patience) {
  const end = cpuNs() + patience * WARM_UP_NS;
  let calls = 1;
  let best = Infinity;
  while (cpuNs() < end) {
    best = Math.min(best, await nsPerCall(call, calls));
    calls = Math.ceil(ROUND_NS / best);
  }
  return calls;
}

/** Runs the contenders in turn, round after round, and reports the best round of each. */
export async function race(name, size, contenders, patience = 1) {
  const entries = [];
  for (const [contender, call] of Object.entries(contenders)) {
    entries.push({ contender, call, calls: await callsPerRound(call, patience), ns: Infinity });
  }
  for (let round = 0; round < patience * ROUNDS; round++) {
    for (const entry of entries) entry.ns = Math.min(entry.ns, await nsPerCall(entry.call, entry.calls));
  }
  for (const { contender, ns } of entries) report({ case: name, size, contender, ns: Math.round(ns) });
}
