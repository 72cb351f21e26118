from snakemake.exceptions import WorkflowError

from vidcap.workflow.fingerprint import fingerprint, stage
from vidcap.workflow.plan import Plan

plan = Plan(config)
RESULTS = plan.results
LOGS = f"{RESULTS}/logs"
ENVIRONMENT = "../../envs/vidcap.yaml"
SCRIPT = "../scripts/stage.py"


wildcard_constraints:
    dataset="[^/]+",
    model="[^/]+",
    fold="[^/]+",
    point="[^/]+",
    shard=r"\d+",
