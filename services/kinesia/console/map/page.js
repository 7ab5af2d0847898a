// Map: the floor, and beside it one panel at a time: the overview, a camera, or its calibration.

import { get } from "../core/api.js";
import { oneAtATime } from "../core/tasks.js";
import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { calibration } from "./calibration.js";
import { createCameraList } from "./cameras.js";
import { createCrowd } from "./crowd.js";
import { cameraEditor } from "./editor.js";
import { followMap } from "./feed.js";
import { createFloor } from "./floor.js";
import { createLocalCamera } from "./local.js";
import { createMarkers } from "./markers.js";
import { editPlan } from "./plan.js";

export async function render(signal) {
  let map = await get("/v1/map", signal);
  const nextPanel = oneAtATime(signal);
  const panel = h("div.stack", { tabIndex: -1 });
  const floor = createFloor(signal);
  const markers = createMarkers(floor, edit);
  const crowd = createCrowd(() => show(map));
  const cameras = createCameraList(edit);
  const local = createLocalCamera(signal);

  function show(now) {
    map = now;
    floor.show(map.plan, map.cameras);
    markers.show(map, crowd.isSought);
    crowd.show(map.people);
    cameras.show(map.cameras);
  }

  function open(create) {
    fill(panel, create(nextPanel())).focus({ preventScroll: true });
  }

  const overview = () => [crowd.element, cameras.element];

  /** Without a camera, it adds one. */
  function edit(camera) {
    const isTaken = (name) => map.cameras.some((each) => each.name === name);
    const actions = { edit, calibrate, feed: local.start, close: () => open(overview) };
    open((panelSignal) => cameraEditor(camera, { floor, markers, isTaken, actions }, panelSignal));
  }

  function calibrate(camera) {
    open((panelSignal) => calibration(camera, { floor, markers, onDone: edit }, panelSignal));
  }

  const planButton = button("Floor plan", {
    symbol: "map",
    look: "plain.small",
    onclick: () => editPlan(map.plan, floor.showPlan),
  });
  floor.tools.prepend(planButton);
  fill(panel, overview());
  show(map);
  followMap(show, floor.say, signal);
  return h("div.columns.map", floor.element, h("div.stack", panel, local.element));
}
