// The dialog that sets the floor plan and its scale.

import { call } from "../core/api.js";
import { Problem } from "../core/problem.js";
import { button, field, number } from "../ui/controls.js";
import { ask, confirmLoss } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { dropZone, fileButton } from "../ui/files.js";
import { pictureOf } from "../vision/picture.js";

export function editPlan(plan, onSet) {
  const preview = h("div.preview");
  const width = number({
    required: false,
    value: plan?.width,
    oninput: () => derive(scale, width),
  });
  const scale = number({ min: 0.1, oninput: () => derive(width, scale) });
  const [x, y] = [number({ value: plan?.x ?? 0 }), number({ value: plan?.y ?? 0 })];
  let image;
  let picture;

  /** Either of the width and the scale follows from the other. */
  function derive(unknown, known) {
    if (picture && known.valueAsNumber > 0)
      unknown.value = Number((picture.naturalWidth / known.valueAsNumber).toPrecision(6));
  }

  async function choose([file]) {
    [image, picture] = [file, await pictureOf(file, "The new floor plan")];
    fill(preview, picture ?? file.name);
    derive(scale, width);
  }

  async function submit() {
    if (!image) throw new Problem("Choose a picture of the floor.");
    const form = { image, scale: scale.value, x: x.value, y: y.value };
    onSet(await call("PUT", "/v1/map/plan", { form }));
  }

  async function remove() {
    const warning = "Cameras keep their places.";
    if (
      await confirmLoss("Remove the floor plan?", warning, "Remove", () =>
        call("DELETE", "/v1/map/plan"),
      )
    ) {
      preview.closest("dialog").close();
    }
  }

  const contents = [
    dropZone(
      "Drop a picture of the floor, seen from above",
      choose,
      fileButton("Choose a picture", { symbol: "photo" }, { accept: "image/*" }, choose),
    ),
    preview,
    h(
      "div.fields.two",
      field("Its width (m)", width),
      field("Or pixels to the metre", scale),
      field("x of its left edge (m)", x),
      field("y of its bottom edge (m)", y),
    ),
    plan &&
      h(
        "div.row",
        button("Remove the present plan", { symbol: "trash", look: "quiet", onclick: remove }),
      ),
  ];
  return ask({ title: "Floor plan", contents, action: "Set the plan", submit });
}
