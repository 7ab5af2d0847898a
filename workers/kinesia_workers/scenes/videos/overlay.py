"""What is drawn on a video's frames. No name ever is, since no erasure could take it back."""

from kinesia.contracts.streams import UNKNOWN_POSTURE, Event, FrameResult
from kinesia_workers.perception.drawing import Canvas
from kinesia_workers.pose.people import joints_asked_for
from kinesia_workers.runtime.engine import Pixels
from kinesia_workers.scenes.blur.video import VideoBlur
from kinesia_workers.scenes.drawing import draw_hands
from kinesia_workers.scenes.scene import Scene

_CAPTION_SECONDS = 1.5


class Overlay:
    def __init__(self, blur: VideoBlur | None = None, draws: bool = True) -> None:
        self._blur, self._draws = blur, draws
        # Each track's last event of each type, and when it was told.
        self._latest: dict[tuple[int | None, str], tuple[Event, float]] = {}

    def draw(self, scene: Scene, result: FrameResult) -> Pixels:
        self._latest |= {(event.track, event.type): (event, result.time) for event in result.events}
        canvas = Canvas(scene.picture)
        if self._blur:
            self._blur.apply(canvas, scene, result.time)
        if not self._draws:
            return canvas.pixels
        for body, person in zip(scene.bodies, result.people, strict=True):
            canvas.skeleton(joints_asked_for(body, scene.options), body.box)
            canvas.caption(self._caption(person.track, result.time), body.box)
        draw_hands(canvas, scene, result.hands)
        for outline, face in zip(scene.faces, result.faces, strict=True):
            canvas.box(outline.box)
            canvas.caption(f"#{face.track}" if face.person is None else None, outline.box)
        return canvas.pixels

    def _caption(self, track: int, time: float) -> str:
        words = [f"#{track}"]
        posture = self._latest.get((track, "posture"))
        if posture and posture[0].label != UNKNOWN_POSTURE:
            words.append(posture[0].label)
        if repetition := self._latest.get((track, "repetition")):
            words.append(f"{repetition[0].label} ×{repetition[0].count}")
        for kind in ("gesture", "fall"):
            event = self._latest.get((track, kind))
            if event and time - event[1] < _CAPTION_SECONDS:
                words.append(event[0].label)
        return " ".join(words)
