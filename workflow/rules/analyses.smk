rule objects:
    """What the oracle detector sees in each segment."""
    input:
        segments=f"{RESULTS}/{{dataset}}/segments.json",
        labels=lambda w: plan.extra(w.dataset, "objects"),
    output:
        objects=f"{RESULTS}/{{dataset}}/objects.json",
    log:
        f"{LOGS}/{{dataset}}/objects.log",
    conda:
        ENVIRONMENT
    params:
        stage=stage("vidcap.analysis.objects:write_objects"),
        not_objects=lambda w: config["analyses"]["not_objects"],
    script:
        SCRIPT
