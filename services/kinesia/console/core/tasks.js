// Work that lasts until its AbortSignal fires.

import { Problem, unreachable } from "./problem.js";

const [RETRY_SECONDS, STALL_SECONDS, LOST_SECONDS] = [1.5, 4, 20];

/** A source of signals, each of which aborts the one before. `parent` aborts them all. */
export function oneAtATime(parent) {
  let controller;
  parent?.addEventListener("abort", () => controller?.abort());
  return () => {
    controller?.abort();
    controller = new AbortController();
    if (parent?.aborted) controller.abort();
    return controller.signal;
  };
}

export function onAbort(signal, action) {
  if (signal.aborted) action();
  else signal.addEventListener("abort", action);
}

export async function sleep(seconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
  signal.throwIfAborted();
}

/** For an answer that should come at once: `tell` hears if it is late, and then it is given up. */
export function promptly(answer, tell) {
  const { promise: timeout, reject } = Promise.withResolvers();
  const timers = [
    setTimeout(() => tell("The service is not answering. Waiting for it…"), STALL_SECONDS * 1000),
    setTimeout(() => reject(unreachable()), LOST_SECONDS * 1000),
  ];
  return Promise.race([answer, timeout]).finally(() => timers.forEach(clearTimeout));
}

/** Until `work` ends, the browser asks before it closes or reloads the tab. */
export function keepingTabOpen(work) {
  const ask = (event) => event.preventDefault();
  addEventListener("beforeunload", ask);
  return work.finally(() => removeEventListener("beforeunload", ask));
}

/** Gives what `read` gives, every so many `seconds`, and outlasts passing problems. */
export async function* poll(read, seconds, tell, signal) {
  const tellIfWanted = (trouble) => signal.aborted || tell(trouble);
  for (;;) {
    const value = await persist(() => promptly(read(), tellIfWanted), tell, signal);
    signal.throwIfAborted();
    yield value;
    await sleep(seconds, signal);
  }
}

/** Polls for a page that shows the values. `tell` hears of any problem, and nothing once it ends. */
export async function watch(read, seconds, show, tell, signal) {
  for (;;) {
    try {
      for await (const value of poll(read, seconds, tell, signal)) {
        tell();
        show(value);
      }
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      tell(error.message);
      await (error.needsKey ? nextKey(signal) : sleep(RETRY_SECONDS, signal));
    }
  }
}

const nextKey = (signal) =>
  new Promise((resolve) => addEventListener("keychange", resolve, { once: true, signal }));

/** Runs `work` again for as long as it fails with a passing problem, of which `tell` hears. */
export async function persist(work, tell, signal) {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof Problem && error.isPassing)) throw error;
      tell(`${error.message} Trying again…`);
      await sleep(RETRY_SECONDS, signal);
    }
  }
}
