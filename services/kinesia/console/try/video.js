// A video as Try's source. Its upload and its job go on when the user leaves the page.

import { call, path } from "../core/api.js";
import { followJob } from "../core/jobs.js";
import { keepingTabOpen } from "../core/tasks.js";
import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { progressBar } from "../ui/feedback.js";
import { videoDownloads } from "./downloads.js";
import { tracksIn } from "./findings.js";
import { player } from "./player.js";
import { query } from "./snippets.js";

/** A video has a `name`, and either its job's `id` or, if this tab sends it, these. */
export function uploadVideo(file, options) {
  const upload = new AbortController();
  const sent = call("POST", `/v1/videos?${query(options)}`, {
    form: { video: file },
    signal: upload.signal,
  });
  return { name: file.name, file, upload, sent: keepingTabOpen(sent) };
}

/** `onJob` hears of the job each time that it is read, and `onCancel` when it is given up. */
export async function showVideo(video, { viewer, findings, files, events }, handlers, signal) {
  const progress = progressBar();
  const jobId = async () => video.id ?? (await video.sent).id;
  const cancel = async () => {
    video.upload?.abort();
    handlers.onCancel();
    await call("POST", path`/v1/jobs/${await jobId()}/cancel`);
  };
  viewer.rest(h("p.lead", video.name), progress.element, button("Cancel", { onclick: cancel }));
  progress.show(video.file ? "Uploading" : "Loading");
  try {
    const job = await followJob(await jobId(), progress, signal, handlers.onJob);
    if (!job.result) return handlers.onCancel();
    const overlay = job.artifacts.includes("overlay.mp4") && (await player(job, signal));
    if (overlay) viewer.show(overlay);
    else viewer.rest();
    const seek = (seconds) => {
      overlay.currentTime = seconds;
    };
    fill(findings, tracksIn(job.result));
    fill(files, videoDownloads(job));
    events.add(job.result.events, overlay && seek);
  } catch (error) {
    if (!signal.aborted) viewer.rest();
    throw error;
  }
}
