"""Writes of every kind, and a record of what the service has promised about each."""

import random
from contextlib import suppress
from functools import partial
from secrets import token_hex

from benchmarks.galleries import made_up_people, write_backup
from kinesia.formats.bundles import builtin_bundle, bundle_key
from kinesia.stores.models import add_version
from kinesia_client import ApiError, NotFoundError


class Ledger:
    """A fact is a key and a value, which is None for a thing that does not exist."""

    def __init__(self, client):
        self.client = client
        self.facts = {}
        self.in_doubt = []
        self.erased = set()

    def write(self, changes, call, *arguments, **options):
        self.in_doubt.append(changes)
        try:
            result = call(*arguments, **options)
        except ApiError:  # A refusal promises that nothing changed.
            self.in_doubt.remove(changes)
            raise
        self._accept(changes)
        self.in_doubt.remove(changes)
        return result

    def check(self):
        """Each write that got no answer happened wholly or not at all, and all others stand."""
        found = self._read_facts()
        while self.in_doubt:
            changes = self.in_doubt.pop()
            if all(found.get(key) == value for key, value in changes.items()):
                self._accept(changes)
        # A job's id is known only from its answer.
        self.facts |= {k: v for k, v in found.items() if k[0] == "job" and k not in self.facts}
        assert found == {key: value for key, value in self.facts.items() if value is not None}

    def _accept(self, changes):
        self.facts |= changes
        self.erased |= {key[1] for key in changes if key[0] == "person" and not changes[key]}

    def _read_facts(self):
        client = self.client
        facts = {("dataset", item.credit): item.examples for item in client.datasets.list()}
        facts |= {("person", item.name): item.photo_count for item in client.identities.list()}
        facts |= {("camera", item.name): item.x for item in client.cameras.list()}
        facts |= {("key", item.name): True for item in client.keys.list()}
        facts |= {("job", job.id): job.state == "canceled" for job in client.jobs.list()}
        for model in client.models.list():
            if model.name.startswith("copy"):
                facts["model", model.name] = "active" if model.active else "idle"
        with suppress(NotFoundError):
            facts["plan", ""] = client.map.plan().x
        return facts


class Writers:
    """Each public method takes one thing through its life, and sometimes leaves it."""

    def __init__(self, ledger, folder, examples, photo, clip):
        self._ledger, self._client, self._write = ledger, ledger.client, ledger.write
        self._folder, self._examples, self._photo, self._clip = folder, examples, photo, clip
        self._models = []

    def dataset(self):
        datasets, key = self._client.datasets, ("dataset", token_hex(8))
        create = partial(datasets.create, kind="postures", credit=key[1])
        dataset = self._write({key: 40}, create, self._examples)
        self._write({key: 80}, datasets.add, dataset, self._examples, label="more")
        self._write({key: 40}, datasets.remove_label, dataset, "more")
        if random.random() < 0.8:
            self._write({key: None}, datasets.delete, dataset)

    def imported_people(self):
        people = list(made_up_people(10))
        for person in people:
            person.name = token_hex(8)
        backup = write_backup(self._folder / "people.json", people)
        self._write(
            {("person", p.name): 1 for p in people}, self._client.identities.restore, backup
        )
        self._rename_and_erase(people[0].id, people[0].name)

    def enrolled_person(self):
        create, name = partial(self._client.identities.create, consent=True), token_hex(8)
        self._rename_and_erase(self._write({("person", name): 1}, create, name, self._photo), name)

    def camera(self):
        cameras, name = self._client.cameras, token_hex(8)
        for x in (1, 2):
            self._write(
                {("camera", name): x}, cameras.put, name, x=x, y=0, heading=0, field_of_view=60
            )
        self._write({("camera", name): None}, cameras.delete, name)

    def plan(self):
        x = random.randrange(1000)
        self._write({("plan", ""): x}, self._client.map.set_plan, self._photo, 100, x=x)

    def key(self):
        keys, name = self._client.keys, token_hex(8)
        key = self._write({("key", name): True}, keys.create, name, scopes=["infer"])
        self._write({("key", name): None}, keys.revoke, key)

    def video(self):
        key = self.accepted(job := self._client.videos.create(self._clip))
        self._write({key: True}, job.cancel)
        self._write({key: None}, self._client.jobs.delete, job)

    def model(self):
        models, facts = self._client.models, self._ledger.facts
        active = [key for key, value in facts.copy().items() if value == "active"]
        self._write(dict.fromkeys(active, "idle"), models.activate, "builtin-hands")
        if self._models:
            key = "model", self._models.pop()
            self._write({key: "active"}, models.activate, key[1])
            self._write({key: "idle"}, models.activate, "builtin-hands")
            self._write({key: None}, models.delete, key[1])

    def accepted(self, job):
        self._ledger.facts["job", job.id] = False
        return "job", job.id

    def stock_models(self, store):
        """Copies of a built-in model, since training enough would take minutes."""
        bundle = builtin_bundle("hands")
        while len(self._models) < 5:
            self._models.append(name := f"copy{token_hex(8)}")
            store.blobs.put(bundle_key(name), bundle.to_bytes())
            with store.database.write() as session:
                add_version(session, name, name, bundle.card)
            self._ledger.facts["model", name] = "idle"

    def _rename_and_erase(self, person, name):
        identities, old, new = self._client.identities, ("person", name), ("person", token_hex(8))
        self._write({old: None, new: 1}, identities.update, person, name=new[1])
        self._write({new: None}, identities.erase, person)
