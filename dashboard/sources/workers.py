"""A table together with the shared workers, for a lesson that splits its work."""

from collections.abc import Hashable
from dataclasses import dataclass

from dashboard.hosting import cluster
from dashboard.intake.datasets import Dataset
from dashboard.intake.sample import Sample
from dashboard.lesson.definition import Settings
from dashboard.sources.tables import Tables


@dataclass(frozen=True)
class TablesWithWorkers(Tables):
    """`data.attrs["hire"]` lends the workers to a `with` block. A take-away script has none, and starts its own."""

    def on_dask(self, settings: Settings) -> bool:
        """A learner's file never leaves this server."""
        return bool(cluster.address()) and not self.personal(settings)

    def view(self, settings: Settings, upload: Dataset | None) -> Hashable:
        """Runs are cached by the view, so they are made afresh when the cluster changes or comes back."""
        return super().view(settings, upload), cluster.status() if self.on_dask(settings) else None

    def load(self, settings: Settings, upload: Dataset | None) -> Sample:
        sample = super().load(settings, upload)
        sample.table.attrs["hire"] = cluster.dask_workers if self.on_dask(settings) else cluster.local_workers
        return sample
