// Work that lasts until its AbortSignal fires.

import { Problem } from "./problem.js";

const RETRY_SECONDS = 1.5;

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
