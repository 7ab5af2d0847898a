"""Evaluations."""

from typing import Literal

import msgspec

from kinesia_client.jobs import LiveJob, id_of
from kinesia_client.transport import Calls
from kinesia_client.types import Dataset, Model, Report


class Evaluation(LiveJob):
    def wait(self, timeout: float | None = None, *, progress: bool | None = None) -> Report:
        """The report, or a `JobError`. A terminal shows a progress bar."""
        self._finish(timeout, progress)
        return msgspec.convert((self.result or {})["report"], Report)


class EvaluationCalls(Calls):
    def create(
        self,
        dataset: Dataset | str,
        *,
        model: Model | str | None = None,
        quality: Literal["fast", "accurate"] | None = None,
    ) -> Evaluation:
        """Start scoring a model: by default, the active one of the dataset's kind."""
        name = f"{model.name}@{model.version}" if isinstance(model, Model) else model
        body = {"dataset": id_of(dataset), "model": name, "quality": quality}
        return Evaluation.call(self._transport, "POST", "/v1/evaluations", json=body)
