// Gathers the photos of one person, from files or the webcam.

import { Problem } from "../core/problem.js";
import { oneAtATime } from "../core/tasks.js";
import { button, iconButton } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { showingProblems } from "../ui/feedback.js";
import { dropZone, fileButton } from "../ui/files.js";
import { icon } from "../ui/icons.js";
import { pictureOf } from "../vision/picture.js";
import { createViewer } from "../vision/viewer.js";
import { openWebcam } from "../vision/webcam.js";

export function createPhotoTray(pageSignal) {
  const nextSession = oneAtATime(pageSignal);
  const photos = new Set();
  const [source, trouble, tray] = [
    h("div.stack"),
    h("div"),
    h("ul.tray", { "aria-label": "Photos" }),
  ];
  const zone = dropZone(
    "Drop photos of one person. Five from different days are best.",
    add,
    fileButton(
      "Choose photos",
      { symbol: "photo" },
      { accept: "image/*,.heic", multiple: true },
      add,
    ),
    button("Use the webcam", { symbol: "webcam", onclick: () => showingProblems(trouble, turnOn) }),
  );

  async function add(files) {
    for (const file of files) {
      const remove = () => {
        photos.delete(file);
        thumbnail.remove();
      };
      const picture = (await pictureOf(file, file.name)) ?? icon("photo");
      const thumbnail = h("li", picture, iconButton("close", `Remove ${file.name}`, remove));
      photos.add(file);
      tray.append(thumbnail);
    }
  }

  async function turnOn() {
    const viewer = createViewer();
    const webcam = await openWebcam(viewer, nextSession());
    const take = async () => add([await webcam.snap(`webcam ${photos.size + 1}.jpg`)]);
    const shutter = button("Take a photo", { symbol: "record", onclick: take });
    fill(
      source,
      viewer.element,
      h("div.row", shutter, button("Turn off the webcam", { symbol: "close", onclick: turnOff })),
    );
    shutter.focus();
  }

  function turnOff() {
    nextSession();
    fill(source, zone);
  }

  turnOff();
  return {
    element: h("div.stack", source, trouble, tray),
    files() {
      if (!photos.size) throw new Problem("Add at least one photo of their face.");
      return [...photos];
    },
    clear() {
      photos.clear();
      fill(tray);
      turnOff();
    },
  };
}
