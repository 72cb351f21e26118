"""Running a cluster's group of jobs side by side, as its request for cores, memory and time assumes.

On the node, a first Snakemake starts a job step, and in that a second runs the jobs. Neither is told of the
group, so each job would get a step and a Snakemake of its own, one after another.
"""

import os
from collections.abc import Mapping
from typing import Any

import snakemake.workflow
from snakemake.dag import DAG

from vidcap.workflow.forking import fork_jobs

GROUP = "submission"


def keep_together(config: Mapping[str, Any]) -> None:
    """For both. They skip `onstart`, so the graph of jobs is the hook."""
    SubmissionDag.config = config
    snakemake.workflow.DAG = SubmissionDag


class SubmissionDag(DAG):
    config: Mapping[str, Any]

    async def init(self, progress: bool = False) -> None:
        workflow = self.workflow
        count = len(workflow.dag_settings.target_jobs)
        if count < 2:
            return await super().init(progress)
        # The second is told to use all cores: the whole node's, unless the cluster binds jobs to their own.
        granted = int(os.environ.get("SLURM_CPUS_PER_TASK", workflow.cores))
        workflow.global_resources["_cores"] = min(granted, workflow.cores)
        await super().init(progress)
        if not workflow.local_exec:
            workflow.group_settings.group_components = {GROUP: count}
            for job in self.needrun_jobs():
                job.group = GROUP
        elif not workflow.deployment_settings.deployment_method:
            fork_jobs(list(self.needrun_jobs()), self.config)
