import os

from snakemake.common.configfile import load_configfile

import vidcap
from vidcap.errors import plain_errors
from vidcap.support.fingerprint import fingerprint, fingerprints, stage
from vidcap.workflow.dag import use_provenance
from vidcap.workflow.english import has_english
from vidcap.workflow.overrides import mended
from vidcap.workflow.plan import Plan
from vidcap.workflow.settings import check_config, load_yaml
from vidcap.workflow.sources import any_of
from vidcap.workflow.submission import keep_together

with plain_errors():
    DEFAULTS = load_yaml(Path(workflow.basedir) / "config.yaml")
    files = [DEFAULTS, *map(load_configfile, workflow.config_settings.configfiles)]
    config.update(mended(config, files, workflow.config_settings.config))
    check_config(config, Path(workflow.basedir) / "workflow" / "schemas")
    plan = Plan(config)
    plan.has_english = has_english(plan, workflow)

RESULTS = plan.results
LOGS = f"{RESULTS}/logs"
ENVIRONMENT = "../../envs/vidcap.yaml"
SCRIPT = "../scripts/stage.py"
os.environ.update(VIDCAP_PACKAGE=vidcap.__file__)  # For the script.

if workflow.is_main_process:
    use_provenance(plan, DEFAULTS["captioners"])
elif workflow.remote_exec:
    keep_together(config)


def events_folder(*names):
    return str(Path(RESULTS, "tensorboard", *names)) if config["tensorboard"] else None


def metrics_of(wildcards):
    return plan.settings[wildcards.dataset].get("metrics", {})


def own_products(dataset):
    return [*plan.own_tables(dataset), *analysis.statistics(dataset), plan.file(dataset, "index.html")]


wildcard_constraints:
    dataset="[^/]+",
    model="[^/]+",
    fold="[^/]+",
    point="[^/]+",
    shard=r"\d+",
