// The log of a stream's or a video's events, newest first.

import { clock, count, words } from "../core/format.js";
import { card } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { empty } from "../ui/feedback.js";

const MOST_SHOWN = 500;

const DESCRIPTIONS = {
  posture: ({ track }) => `Posture of person ${track}`,
  gesture: ({ track }) => `Gesture of person ${track}`,
  hand_gesture: ({ side }) => `Sign of a ${side} hand`,
  identity: () => "Recognised",
  repetition: (event) =>
    `${count(event.count, "repetition")} by person ${event.track}, to ${Math.round(event.min_angle)}°`,
};

export function createEventLog() {
  const log = h("ol.list");
  const hint = empty(
    "record",
    "In a video or the webcam, signs, names and repetitions are told as they happen.",
  );
  return {
    element: card(
      "Events",
      null,
      h("div.events", { role: "log", tabIndex: 0, "aria-label": "Events" }, log, hint),
    ),
    clear() {
      fill(log);
      hint.hidden = false;
    },
    /** With `seek`, each event's time is a button that leads there. */
    add(events, seek) {
      log.prepend(
        ...events
          .slice(-MOST_SHOWN)
          .map((event) => entry(event, seek))
          .reverse(),
      );
      while (log.childElementCount > MOST_SHOWN) log.lastChild.remove();
      hint.hidden = log.childElementCount > 0;
    },
  };
}

function entry(event, seek) {
  const time = clock(event.start);
  const label = event.type === "repetition" ? words(event.label) : event.label;
  return h(
    "li",
    seek
      ? h("button.time", { onclick: () => seek(event.start), "aria-label": `Go to ${time}` }, time)
      : h("span.time", time),
    h("div", h("strong", label), h("p.hint", DESCRIPTIONS[event.type](event))),
  );
}
