// The list of cameras, with their health.

import { words } from "../core/format.js";
import { badge, button, card } from "../ui/controls.js";
import { fill, h, keyed } from "../ui/dom.js";
import { empty } from "../ui/feedback.js";

const TONES = { live: "good", silent: "plain", uncalibrated: "warn" };

export function createCameraList(edit) {
  const rows = h("ul.list.choices");
  const hint = empty(
    "webcam",
    "Add a camera, calibrate it, and those it sees appear on the floor.",
  );
  const showRows = keyed(
    rows,
    ({ name }) => name,
    ({ name }) => {
      const [facts, state] = [h("span.hint"), h("span")];
      const chooser = h("button", h("span", h("strong", name), facts), state);
      const update = (camera) => {
        const { state: now, fps, placed, in_view } = camera.health;
        const activity =
          now === "live" && `${Math.round(fps)} frames a second · ${placed} of ${in_view} placed`;
        facts.textContent = [camera.room, activity].filter(Boolean).join(" · ");
        if (state.textContent !== words(now)) fill(state, badge(words(now), TONES[now]));
        chooser.onclick = () => edit(camera);
      };
      return { element: h("li", chooser), update };
    },
  );
  const adder = button("Add a camera", {
    symbol: "plus",
    look: "plain.small",
    onclick: () => edit(),
  });
  return {
    element: card("Cameras", adder, rows, hint),
    show(cameras) {
      showRows(cameras);
      hint.hidden = cameras.length > 0;
    },
  };
}
