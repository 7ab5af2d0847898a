// The dark stage on which a picture or a video is shown, with a layer for what is drawn over it.

import { announce, fill, h, set } from "../ui/dom.js";

/** `placeholder` is shown while there is no picture. */
export function createViewer(...placeholder) {
  const [scene, layer, tools] = [h("div.scene"), h("div.layer"), h("div.corner")];
  const message = h("p.message", { role: "status" });
  const element = h("div.viewer", scene, message, tools);

  function replace(contents) {
    for (const part of [layer, message, tools]) fill(part);
    fill(scene, contents);
  }

  /** Shows an image or a video, as large as it fits. */
  function show(media, isMirrored = false) {
    const fit = () => {
      const ratio =
        media.naturalWidth / media.naturalHeight || media.videoWidth / media.videoHeight;
      set(element, { style: { "--ratio": ratio || 16 / 9 } });
    };
    media.onresize = fit;
    fit();
    replace(h(isMirrored ? "div.frame.mirrored" : "div.frame", media, layer));
  }

  /** Shows something else, such as progress, or with nothing the placeholder again. */
  const rest = (...contents) => replace(h("div.idle", contents.length ? contents : placeholder));

  rest();
  return { element, layer, tools, show, rest, say: (text) => announce(message, text) };
}
