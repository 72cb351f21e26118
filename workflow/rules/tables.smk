# Models also list `svo` and `sweep` under `tables`, but those have rules of their own.
CAPTION_TABLES = sorted(
    {table for models in plan.models.values() for model in models.values() for table in model.tables}
    - {"svo", "sweep"}
)


rule score:
    """The four metrics' statistics for each test segment of each fold."""
    input:
        segments=f"{RESULTS}/{{dataset}}/segments.json",
        predictions=lambda w: plan.predictions(w.dataset, w.model),
    output:
        scores=f"{RESULTS}/{{dataset}}/scores/{{model}}.json",
    log:
        f"{LOGS}/{{dataset}}/score/{{model}}.log",
    conda:
        ENVIRONMENT
    params:
        stage=stage("vidcap.evaluation.scorer:score_folds"),
    script:
        SCRIPT


rule caption_table:
    input:
        unpack(lambda w: studies.estimate(w.dataset, w.table)),
        scores=lambda w: plan.scores(w.dataset, w.table),
        coverage=f"{RESULTS}/{{dataset}}/coverage.json",
    output:
        tables=table_files("{table}"),
    log:
        f"{LOGS}/{{dataset}}/tables/{{table}}.log",
    wildcard_constraints:
        table=any_of(CAPTION_TABLES),
    conda:
        ENVIRONMENT
    params:
        stage=stage("vidcap.report.caption_table:write_table"),
        dataset=lambda w: w.dataset,
        name=lambda w: w.table,
        rows=lambda w: plan.rows(w.dataset, w.table),
        notes=lambda w: plan.notes(w.dataset),
        average=config["average"],
    script:
        SCRIPT
