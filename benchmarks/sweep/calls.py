"""The calls of the sweep. A title gives the usual size of its input."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from benchmarks.sweep.exports import albums, clips
from benchmarks.sweep.inputs import Inputs
from benchmarks.sweep.timing import Stopwatch
from benchmarks.sweep.tool_files import ToolFiles
from kinesia_client.types import Dataset, Model

PERSON = "coco/val2017/000000008532.jpg"
HAND_PHOTOS = "hagrid_crops/*/*.jpg"
_FACES = "lfw/lfw/Lleyton_Hewitt"


def in_turn(*calls: Callable[[], object]) -> Callable[[], object]:
    return lambda: [call() for call in calls]


def photos(time: Stopwatch, make: Inputs) -> None:
    client = time.client
    person = make.photo(make.data / PERSON)
    hand = make.photo(min(make.data.glob("hagrid_frames/*/*.jpg")))
    group = make.photo(min(make.data.glob("group_faces/**/*.jpg")))
    time("Pose, 0.3 megapixels", partial(client.pose, person), ["pose", person])
    for suffix in (".png", ".webp"):
        other = make.photo(make.data / PERSON, suffix)
        time(f"The same as {suffix[1:].upper()}", partial(client.pose, other), ["pose", other])
    accurate = ["pose", person, "--quality", "accurate"]
    time("Accurate pose", partial(client.pose, person, quality="accurate"), accurate, runs=3)
    time("Hands", partial(client.hands, hand), ["hands", hand])
    time("Faces of a group", partial(client.faces, group), ["faces", group])
    time("Verify", partial(client.verify, group, group))
    time("Analyze", partial(client.analyze, person))
    time("Overlay", partial(client.overlay, person))


def joints(time: Stopwatch, make: Inputs) -> None:
    people, moves = make.keypoint_file(100), make.sequence(900)
    time("Posture, 100 people", partial(time.client.posture, people), ["posture", people])
    time("Gestures, 30 s", partial(time.client.gestures, moves), ["gestures", moves])


def formats(time: Stopwatch, make: Inputs) -> None:
    client, files = time.client, ToolFiles(make, 900)
    written = {
        "a table": files.table(),
        "a table with a row for each joint": files.long_table(),
        "TRC": files.trc(),
        "NTU": files.ntu(),
        "MMPose": files.mmpose(),
        "MediaPipe": files.mediapipe(),
        "Ultralytics": files.ultralytics(),
        "OpenPose's folder": files.openpose(),
    }
    for name, file in written.items():
        call, command = partial(client.gestures, file, fps=30), ["gestures", file, "--fps", 30]
        time(f"Gestures, 30 s from {name}", call, command, runs=3)
    for name in ("a table", "MMPose"):
        classify, command = partial(client.posture, written[name]), ["posture", written[name]]
        time(f"Posture, 900 people from {name}", classify, command, runs=3)


def streams(time: Stopwatch, make: Inputs) -> None:
    client, frame, moves = time.client, make.photo(make.data / PERSON), make.sequence(30)
    time("Open and close a stream", lambda: client.streams.open().close())
    with client.streams.open() as stream, stream.socket() as socket:
        time("A frame", partial(stream.send, frame))
        time("A frame on a socket", in_turn(partial(socket.send, frame), socket.receive))
        time("Read and reset a stream", lambda: client.streams.get(stream.id).reset())
    with client.streams.open(include=["pose", "hands", "faces", "gestures"]) as stream:
        time("A frame, with everything", partial(stream.send, frame))
    with client.streams.open(include=["gestures"]) as stream:
        time("A second of joints", partial(stream.send_joints, moves))
    with client.games.start() as game:
        time("A game's frame", lambda: (game.send(frame), client.games.get(game.id)))
    clip = make.video(150)
    command = ["video", clip, "--out", make.folder / "video"]
    job = time("Video, 5 s", lambda: client.videos.create(clip).wait(), command, runs=1)
    time("Download its files", partial(job.save, make.folder / "artifacts"))


def identities(time: Stopwatch, make: Inputs) -> None:
    people, backup = time.client.identities, make.identities(1000)
    portraits = sorted((make.data / _FACES).glob("*.jpg"))
    portraits = (portraits * 20)[: 2 * make.times]
    time("Import 1,000 identities", partial(people.restore, backup), runs=0)
    time("Export them", partial(people.export, backup), ["identities", "export", backup], runs=3)
    time("List them", lambda: list(people.list()), ["identities", "list"], runs=3)
    enrol = partial(people.create, "Sweep", *portraits, consent=True)
    person = time("Enrol, 2 photos", enrol, runs=2)
    time("Add 2 photos", partial(people.add_photos, person, *portraits), runs=1)
    time("Read and rename", lambda: people.update(people.get(person), name="Swept"))
    time("Name a face among them", partial(time.client.faces, portraits[0]))
    time("Erase one", partial(people.erase, person), runs=0)


def places(time: Stopwatch, make: Inputs) -> None:
    cameras, floor = time.client.cameras, time.client.map
    portrait = make.photo(min((make.data / _FACES).glob("*.jpg")))
    corners = [((0, 480), (0, -1)), ((640, 480), (0, 1)), ((0, 300), (5, -4)), ((640, 300), (5, 4))]
    corners = [(pixel, (x + 2, -y)) for pixel, (x, y) in corners]
    names = [f"camera-{number}" for number in range(5 * make.times)]
    put = partial(cameras.put, x=0, y=0, heading=0, field_of_view=60)
    for name in names:
        put(name)
        cameras.calibrate_floor(name, (640, 480), corners)
    time("Place a camera", partial(put, names[0]))
    time("Calibrate by a face", partial(cameras.calibrate_face, names[0], portrait, 1))
    time("List 5 cameras", lambda: [cameras.get(names[0]), *cameras.list()])
    crowd = [{"track": n, "feet": [20 + 60 * (n % 10), 310 + 4 * n]} for n in range(4 * make.times)]
    time("Sightings of 4 people", partial(cameras.send, names[0], (640, 480), crowd))
    with cameras.socket(names[0]) as socket:
        frame = {"width": 640, "height": 480, "people": crowd}
        time("The same on a socket", in_turn(partial(socket.send_json, frame), socket.receive))
    time("The map", floor.get)
    time("Set a floor plan", partial(floor.set_plan, make.photo(make.data / PERSON, ".png"), 50))
    time("Read it", lambda: (floor.plan(), floor.plan_image()))
    time(
        "Delete it and a camera",
        in_turn(floor.delete_plan, partial(cameras.delete, names[0])),
        runs=0,
    )


def trainings(time: Stopwatch, make: Inputs) -> None:
    client = time.client
    lessons = {
        "postures": ("260 rows", make.posture_rows(260)),
        "hands": ("36 photos", make.class_folders("hands", HAND_PHOTOS, 36)),
    }

    def train(dataset: Dataset) -> Model:
        return client.trainings.create(dataset, name=f"swept-{dataset.kind}").wait()

    with ExitStack() as created:
        for kind, (size, folder) in lessons.items():
            upload = partial(client.datasets.create, folder, kind=kind)
            dataset = time(f"Upload {kind}, {size}", upload, runs=1)
            created.callback(client.datasets.delete, dataset)
            command = ["train", folder, "--kind", kind, "--name", f"swept-{kind}"]
            model = time(f"Train on those {kind}", partial(train, dataset), command, runs=0)
        score = partial(client.evaluations.create, dataset, model=model)
        time("Evaluate", lambda: score().wait(), ["evaluate", folder, "--kind", kind], runs=0)
        more = sorted(folder.glob("*/*.jpg"))[: 2 * make.times]
        time("Add 2 examples", partial(client.datasets.add, dataset, *more, label="more"), runs=2)
    command = ["models", "export", model.name, make.folder / "export"]
    job = time("Export as ONNX", lambda: client.models.export(model).wait(), command, runs=0)
    network = make.pose_network(5)
    add = partial(client.models.create, network, name="swept", head="heatmaps", skeleton="coco17")
    imported = time("Import a network, 5 MB", lambda: add().wait(), runs=0)
    time("Activate a model", partial(client.models.activate, "builtin-hands"))
    time("List models", lambda: list(client.models.list()), ["models", "list"])
    time("List jobs", lambda: list(client.jobs.list()), ["jobs", "list"])
    time("List datasets", lambda: list(client.datasets.list()), ["datasets", "list"])
    time("List recipes", client.trainings.recipes, ["recipes"])
    delete = in_turn(partial(client.models.delete, imported), partial(client.jobs.delete, job))
    time("Delete a model and a job", delete, runs=0)


def service(time: Stopwatch, _: Inputs) -> None:
    keys = time.client.keys
    time("Health", time.client.health)
    time("Skeletons", time.client.skeletons)
    time("Metrics", time.client.metrics)
    time("A ticket", partial(time.client.ticket, "/v1/map/events"))
    time("Make and revoke a key", lambda: keys.revoke(keys.create("sweep", ["infer"])))
    time("List keys", lambda: list(keys.list()), ["keys", "list"])


GROUPS = {
    group.__name__: group
    for group in (
        photos,
        joints,
        formats,
        albums,
        clips,
        streams,
        identities,
        places,
        trainings,
        service,
    )
}
