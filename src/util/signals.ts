const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** After the first signal Node's own handling is back, so a second one ends the process at once. */
export function firstSignal(): Promise<string> {
  return new Promise((resolve) => {
    const hear = (signal: string): void => {
      for (const each of SIGNALS) process.off(each, hear);
      resolve(signal);
    };
    for (const each of SIGNALS) process.on(each, hear);
  });
}

/** For work that winds up before it ends. */
export function stopSignal(): AbortSignal {
  const stopping = new AbortController();
  void firstSignal().then(() => stopping.abort());
  return stopping.signal;
}
