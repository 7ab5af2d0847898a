"""Evaluations."""

import msgspec

from kinesia_client.jobs import LiveJob
from kinesia_client.references import ModelInput, reference
from kinesia_client.transport import Calls
from kinesia_client.types import Dataset, Quality, Report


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
        model: ModelInput | None = None,
        quality: Quality | None = None,
    ) -> Evaluation:
        """Start scoring a model: by default, the active one of the dataset's kind."""
        name = model and reference(model)
        body = {"dataset": reference(dataset), "model": name, "quality": quality}
        return Evaluation.call(self._transport, "POST", "/v1/evaluations", json=body)
