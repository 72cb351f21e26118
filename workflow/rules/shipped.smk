# The networks of `vidcap caption`: see docs/model-card.md and docs/youcook2-model.md.

from vidcap.datasets.step_labels import label_sources
from vidcap.workflow.plan import PAPER_DATASETS

LABELS = Path(workflow.basedir) / "workflow" / "labels"
HOWTO = {source.name: source for source in label_sources(LABELS)}


use rule download as download_howto with:
    wildcard_constraints:
        name="howto/.+",
    params:
        stage=stage("vidcap.download.fetch:fetch", version=1),
        name=lambda w: w.name,
        url=lambda w: HOWTO[w.name].url,
        sha256=lambda w: HOWTO[w.name].sha256,


rule step_writer:
    input:
        labels=sorted(LABELS.glob("*.jsonl")),
        transcripts=lambda w: [
            source.find(plan.sources.data) or f"{plan.sources.store}/{name}"
            for name, source in HOWTO.items()
        ],
    output:
        model=directory(f"{RESULTS}/step_writer"),
    log:
        f"{LOGS}/step_writer.log",
    conda:
        ENVIRONMENT
    threads: 8
    params:
        stage=stage("vidcap.experiment.step_writer:fit_writer", version=1),
        settings=config["step_writer"],
        uses_gpu=True,
        seed=config["seed"],
    script:
        SCRIPT


rule fit_step_finder:
    input:
        segments=plan.file("youcook2", "segments.json"),
        fold=plan.file("youcook2", "folds/official.json"),
        transcripts=lambda w: plan.extra("youcook2", "whole_transcripts"),
    output:
        model=directory(plan.file("youcook2", "step_finder")),
    log:
        f"{LOGS}/youcook2/step_finder.log",
    conda:
        ENVIRONMENT
    params:
        stage=stage("vidcap.experiment.step_finder:fit_finder"),
        settings=config["step_finder"],
        uses_gpu=True,
        seed=config["seed"],
    script:
        SCRIPT


rule pretrained:
    input:
        [file for name in PAPER_DATASETS for file in plan.tables(name, ["pretrained"])],
    localrule: True


rule shipped:
    input:
        rules.step_writer.output,
        plan.file("youcook2", "step_finder"),
        plan.file("youcook2", "models/Flan-T5/official/default"),
    localrule: True
