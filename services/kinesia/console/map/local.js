// This browser's webcam, as one of the map's cameras.

import { oneAtATime } from "../core/tasks.js";
import { button, card } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { goLive } from "../vision/live.js";
import { createViewer } from "../vision/viewer.js";
import { openWebcam } from "../vision/webcam.js";

export function createLocalCamera(pageSignal) {
  const nextSession = oneAtATime(pageSignal);
  const element = h("div");

  function stop() {
    nextSession();
    fill(element);
  }

  async function start(camera) {
    stop();
    const signal = nextSession();
    const viewer = createViewer();
    const webcam = await openWebcam(viewer, signal, { selfie: false });
    const stopper = button("Stop", { look: "plain.small", onclick: stop });
    fill(element, card(`This webcam is ${camera}`, stopper, viewer.element));
    goLive({ webcam, viewer, options: { camera }, signal }).finally(() => signal.aborted || stop());
  }

  return { element, start };
}
