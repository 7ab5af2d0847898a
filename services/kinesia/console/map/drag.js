/** Follows the pointer that has just gone down, until it is lifted. */
export function drag(down, onMove, onLift = () => {}) {
  const dragging = new AbortController();
  down.stopPropagation();
  addEventListener("pointermove", onMove, dragging);
  addEventListener("pointerup", onLift, dragging);
  for (const end of ["pointerup", "pointercancel"])
    addEventListener(end, () => dragging.abort(), dragging);
}
