from vidcap.workflow.start import check_needs, training_forecast


rule youcook2:
    input:
        plan.tables("youcook2", ["captioning", "statistics"]),
    localrule: True


# A user's own data set is a target by its name.
for dataset in plan.own_datasets():

    rule:
        name:
            dataset
        input:
            plan.tables(dataset, ["captioning"]),
        localrule: True


# The targets of single stages stop on the way to these.
PRODUCTS = [
    file for name in (*config["targets"], *plan.own_datasets()) for file in getattr(rules, name).input
]


rule videos:
    input:
        plan.parts("manifest"),
    localrule: True


rule transcripts:
    input:
        plan.parts("speech"),
    localrule: True


rule features:
    input:
        plan.parts("frames"),
    localrule: True


rule baselines:
    input:
        plan.wanted_predictions(neural=False),
    localrule: True


rule train:
    input:
        plan.wanted_predictions(neural=True),
    localrule: True


rule tables:
    input:
        [file for file in PRODUCTS if "/tables/" in str(file)],
    localrule: True


rule figures:
    input:
        [file for file in PRODUCTS if "/figures/" in str(file)],
    localrule: True


onstart:
    jobs = list(workflow.dag.needrun_jobs())
    captioners = [job.params.captioner for job in jobs if job.rule.name in ("fit", "pretrain")]
    with plain_errors():
        # A conda environment brings its own Java and spaCy model.
        if not workflow.deployment_settings.deployment_method:
            check_needs({job.params.stage[0] for job in jobs if "stage" in job.params.keys()}, captioners)
    if forecast := training_forecast(captioners, workflow.resource_settings.cores or 1):
        logger.warning(forecast)


onsuccess:
    logger.warning(f"The results are in {RESULTS}/.")
