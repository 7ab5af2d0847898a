import { h } from "../ui/dom.js";

/** A file as a loaded image, or null for a format that this browser cannot show, such as HEIC. */
export async function pictureOf(file, alt) {
  const image = h("img", { alt, src: URL.createObjectURL(file), draggable: false });
  try {
    await image.decode();
    return image;
  } catch {
    return null;
  } finally {
    URL.revokeObjectURL(image.src);
  }
}
