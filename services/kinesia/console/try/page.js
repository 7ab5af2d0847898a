// Try: one source at a time, which is read again whenever the options change.

import { call, discard, path } from "../core/api.js";
import { followJob } from "../core/jobs.js";
import { onAbort, oneAtATime } from "../core/tasks.js";
import { button, card } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { progressBar, showingProblems } from "../ui/feedback.js";
import { droppable, fileButton } from "../ui/files.js";
import { goLive } from "../vision/live.js";
import { overlayOn } from "../vision/overlay.js";
import { pictureOf } from "../vision/picture.js";
import { createViewer } from "../vision/viewer.js";
import { openWebcam } from "../vision/webcam.js";
import { createCodeCard } from "./code.js";
import { createEventLog } from "./events.js";
import { findingsIn, nothingYet, tracksIn } from "./findings.js";
import { createOptions, photoOptions } from "./options.js";
import { downloads, player } from "./player.js";
import { photoSnippets, query, videoSnippets, webcamSnippets } from "./snippets.js";

// Browsers know no type for some of these.
const isVideo = (file) =>
  file.type.startsWith("video/") || /\.(avi|flv|m2?ts|mkv|wmv)$/i.test(file.name);

export async function render(pageSignal) {
  const nextSource = oneAtATime(pageSignal);
  const options = await createOptions(() => read(), pageSignal);
  const [findings, trouble, sources] = [h("div.findings", { tabIndex: 0 }), h("div"), h("div.row")];
  const [events, code] = [createEventLog(), createCodeCard()];
  const chooser = () =>
    fileButton(
      "Choose a file",
      { symbol: "photo" },
      { accept: "image/*,video/*,.heic,.mkv" },
      useFiles,
    );
  const webcamButton = () =>
    button("Turn on the webcam", { symbol: "webcam", look: "primary", onclick: useWebcam });
  const viewer = createViewer(
    h("img.figure", { src: "/console/try/figure.svg", alt: "" }),
    h("p.lead", "Drop a photo or a video here"),
    h("div.row.centred", webcamButton(), chooser()),
  );
  let read;

  /** Makes `reader` the source, and runs it now and at each change of the options. */
  function use(reader, sourceSignal, ...buttons) {
    const nextReading = oneAtATime(sourceSignal);
    fill(sources, buttons);
    read = () => {
      events.clear();
      fill(findings, nothingYet());
      return showingProblems(trouble, () => reader(options.values(), nextReading()));
    };
    return read();
  }

  function useNothing() {
    viewer.rest();
    use((values) => code.show(photoSnippets("photo.jpg", photoOptions(values))), nextSource());
  }

  function useFiles([file]) {
    const reader = (values, signal) =>
      (isVideo(file) ? readVideo : readPhoto)(file, values, signal);
    return use(reader, nextSource(), webcamButton(), chooser());
  }

  function useWebcam() {
    useNothing();
    return showingProblems(trouble, async () => {
      const sourceSignal = nextSource();
      const webcam = await openWebcam(viewer, sourceSignal);
      const stop = button("Turn off the webcam", { symbol: "close", onclick: useNothing });
      use((values, signal) => readWebcam(webcam, values, signal), sourceSignal, stop, chooser());
    });
  }

  async function readPhoto(file, values, signal) {
    const send = (route) =>
      call("POST", `${route}?${query(photoOptions(values))}`, { body: file, signal });
    code.show(photoSnippets(file.name, photoOptions(values)));
    const picture = await pictureOf(file, file.name);
    signal.throwIfAborted();
    if (picture) viewer.show(picture);
    else viewer.rest();
    viewer.say("Reading…");
    try {
      const [result, draw] = await Promise.all([send("/v1/analyze"), overlayOn(viewer, signal)]);
      if (picture) draw(result);
      else viewer.show(await pictureOf(await send("/v1/overlay"), file.name));
      fill(findings, findingsIn(result));
    } finally {
      if (!signal.aborted) viewer.say();
    }
  }

  async function readVideo(file, values, signal) {
    const progress = progressBar();
    code.show(videoSnippets(file.name, values));
    viewer.rest(
      h("p.lead", file.name),
      progress.element,
      button("Cancel", { onclick: useNothing }),
    );
    progress.show("Uploading");
    try {
      const { id } = await call("POST", `/v1/videos?${query(values)}`, {
        form: { video: file },
        signal,
      });
      onAbort(signal, () => discard(path`/v1/jobs/${id}`));
      const job = await followJob(id, progress, signal);
      const video = await player(job, signal);
      viewer.show(video);
      fill(findings, tracksIn(job.result), downloads(job));
      events.add(job.result.events, (seconds) => {
        video.currentTime = seconds;
      });
    } catch (error) {
      if (!signal.aborted) viewer.rest();
      throw error;
    }
  }

  function readWebcam(webcam, values, signal) {
    code.show(webcamSnippets(values));
    const onResult = (result) => {
      fill(findings, findingsIn(result));
      events.add(result.events);
    };
    return goLive({ webcam, viewer, options: values, onResult, signal });
  }

  useNothing();
  return h(
    "div.columns.try",
    h("div.stack", trouble, droppable(viewer.element, useFiles), sources),
    h("div.stack.side", card("In view", null, findings), events.element),
    h("div.stack", options.element, code.element),
  );
}
