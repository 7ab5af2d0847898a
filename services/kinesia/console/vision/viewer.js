// The dark stage on which a picture or a video is shown, with a layer for what is drawn over it.

import { fill, h, set } from "../ui/dom.js";

/** `placeholder` is shown while there is no picture. */
export function createViewer(...placeholder) {
  const layer = h("div.layer");
  const frame = h("div.frame");
  const idle = h("div.idle", placeholder);
  const message = h("p.message", { role: "status" });
  const tools = h("div.corner");
  const element = h("div.viewer", idle, message, tools);

  function show(contents) {
    fill(layer);
    fill(message);
    fill(tools);
    element.firstChild.replaceWith(contents);
  }

  return {
    element,
    layer,
    tools,
    /** Shows an image or a video, as large as it fits. */
    show(media) {
      const fit = () => {
        const ratio =
          media.naturalWidth / media.naturalHeight || media.videoWidth / media.videoHeight;
        set(frame, { style: { "--ratio": ratio || 16 / 9 } });
      };
      media.onresize = fit;
      fit();
      frame.classList.remove("mirrored");
      show(fill(frame, media, layer));
    },
    /** Shows something else, such as progress, or with nothing the placeholder again. */
    rest: (...contents) => show(fill(idle, contents.length ? contents : placeholder)),
    mirror: (isOn) => frame.classList.toggle("mirrored", isOn),
    say(text = "") {
      if (message.textContent !== text) fill(message, text);
    },
  };
}
