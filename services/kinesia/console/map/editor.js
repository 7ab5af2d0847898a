// One camera's place. Nothing changes until it is saved, since a move can cost its calibration.

import { call, path } from "../core/api.js";
import { Problem } from "../core/problem.js";
import {
  badge,
  button,
  card,
  checkbox,
  field,
  form,
  iconButton,
  input,
  number,
  ticked,
} from "../ui/controls.js";
import { confirmLoss } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { notice, showingProblems } from "../ui/feedback.js";

const MEASURES = {
  x: "x (m)",
  y: "y (m)",
  heading: "Heading (°)",
  field_of_view: "Field of view (°)",
  tilt: "Tilt down (°)",
};

export function cameraEditor(camera, { floor, markers, isTaken, actions }, signal) {
  const start = camera ?? {
    ...floor.centre(),
    heading: 90,
    field_of_view: 70,
    tilt: 0,
    identify: true,
  };
  const name = input({
    required: true,
    maxLength: 64,
    placeholder: "door",
    value: camera?.name ?? "",
  });
  const room = input({ maxLength: 100, placeholder: "Optional", value: start.room ?? "" });
  const identify = checkbox({ checked: start.identify });
  const measures = Object.keys(MEASURES).map((key) => number({ name: key, value: start[key] }));
  const [warning, trouble, uses] = [h("div"), h("div"), h("fieldset.row")];
  const url = () => path`/v1/cameras/${name.value.trim()}`;
  const placement = () => ({
    ...Object.fromEntries(measures.map((entry) => [entry.name, entry.valueAsNumber || 0])),
    room: room.value.trim() || null,
    // A tick that was only left alone is not sent, since someone may have taken it off elsewhere.
    ...(!(identify.checked && start.identify) && { identify: identify.checked }),
  });

  function move(change) {
    for (const entry of measures) entry.value = change[entry.name] ?? entry.value;
    changed();
  }

  function changed() {
    const moved = Object.keys(MEASURES).filter((key) => placement()[key] !== start[key]);
    const lost = start.calibrated?.filter((by) =>
      by === "feet" ? moved.length : moved.includes("field_of_view"),
    );
    fill(
      warning,
      lost?.length > 0 &&
        notice("warn", `Saving this drops its calibration by ${lost.join(" and ")}.`),
    );
    uses.disabled = moved.length > 0;
    markers.redraw();
  }

  async function save() {
    if (!camera && isTaken(name.value.trim())) throw new Problem("Another camera has that name.");
    actions.edit(await call("PUT", url(), { json: placement() }));
  }

  const remove = () =>
    confirmLoss(
      `Remove ${camera.name}?`,
      "Its place and its calibration will be lost.",
      "Remove",
      async () => {
        await call("DELETE", url());
        actions.close();
      },
    );

  async function feed() {
    await actions.feed(camera.name);
    actions.close();
  }

  floor.onclick = move;
  signal.addEventListener("abort", () => {
    floor.onclick = null;
  });
  markers.showDraft(camera?.name, () => ({ name: name.value, ...placement() }), move, signal);

  const fields = form(
    () => showingProblems(trouble, save),
    h("p.hint", "Click the floor or drag the camera to place it, and drag its handle to turn it."),
    !camera && field("Name", name),
    h(
      "div.fields",
      measures.map((entry) => field(MEASURES[entry.name], entry)),
      field("Room", room),
    ),
    ticked(identify, "Name those who agreed. Otherwise it only counts."),
    warning,
    trouble,
    h(
      "div.row.apart",
      button("Save", { look: camera ? "plain" : "primary" }),
      camera && iconButton("trash", "Remove this camera", remove),
    ),
  );
  fields.oninput = changed;
  const closer = iconButton("close", "Close", actions.close);
  if (!camera) return card("New camera", closer, fields);

  const isCalibrated = camera.calibrated.length > 0;
  fill(
    uses,
    button("Calibrate", {
      symbol: "target",
      look: isCalibrated ? "plain" : "primary",
      onclick: () => actions.calibrate(camera),
    }),
    isCalibrated && button("Use this webcam", { symbol: "webcam", look: "primary", onclick: feed }),
  );
  const state = isCalibrated
    ? badge(`By ${camera.calibrated.join(" and ")}`, "good")
    : badge("Uncalibrated", "warn");
  return card([camera.name, state], closer, uses, fields);
}
