import { get, path } from "./api.js";
import { Problem } from "./problem.js";
import { persist, sleep } from "./tasks.js";

const POLL_SECONDS = 0.4;

/** The job once it has ended. Until then `progress` shows it, and `onChange` hears of it. */
export async function followJob(id, progress, signal, onChange = (_job) => {}) {
  for (;;) {
    const job = await persist(() => get(path`/v1/jobs/${id}`, signal), progress.show, signal);
    onChange(job);
    if (job.state === "failed") throw new Problem(job.error);
    if (job.state === "queued") progress.show("Waiting for a worker");
    else if (job.state === "running") progress.show(job.stage ?? "starting", job.progress);
    else return job;
    await sleep(POLL_SECONDS, signal);
  }
}
