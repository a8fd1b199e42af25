"""What `halfmove store plan` says of each job."""

import json
import math
import subprocess
import tempfile
from dataclasses import dataclass

# On a cluster two processes of Snakemake run inside each job, and take about 200 MB of this.
MARGIN_MB = 600


@dataclass
class Job:
    after: list[str]
    core_seconds: float = 0
    memory: int = 0

    def megabytes(self, attempt: int) -> int:
        """Each retry asks for half as much again, in case the job was killed for its memory."""
        return math.ceil((self.memory / 1_000_000 + MARGIN_MB) * 1.5 ** (attempt - 1))

    def minutes(self, threads: int, attempt: int) -> int:
        """With room for a slower node, for threads that do not all pay, and for the survey."""
        return attempt * math.ceil(5 + 4 * self.core_seconds / min(threads, 4) / 60)


def listed(value: object) -> list[str]:
    """A list of the config, or the same typed as `50,75`."""
    items = value if isinstance(value, list | tuple) else str(value or "").split(",")
    return [str(item).strip() for item in items if str(item).strip()]


def plan(halfmove: str, wanted: list[str], limits: str) -> dict[str, Job]:
    """Plans for an empty store and any memory, so that every node sees the same jobs."""
    with tempfile.TemporaryDirectory() as empty:
        options = ["--limit", limits, "--store", empty, "--memory", "1T", "--threads", "1", "--format", "json"]
        rows = subprocess.check_output([halfmove, "store", "plan", *wanted, *options], text=True)
    jobs: dict[str, Job] = {}
    for row in map(json.loads, rows.splitlines()):
        job = jobs.setdefault(row["material"], Job(after=(row["after"] or "").split()))
        job.core_seconds += row["seconds"]
        job.memory = max(job.memory, row["survey_memory"])
    return jobs
