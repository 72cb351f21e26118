MSVD = f"{RESULTS}/msvd"


def msvd_products():
    """Without the clips, the tables say so and there is no figure."""
    if "msvd" not in plan.datasets:
        return []
    tables = plan.tables("msvd", ["svo_any", "svo_frequent", "captioning", "frames", "comparisons"])
    drawn = plan.has_frames("msvd") and plan.runnable("msvd", "captioning")
    figures = [f"{MSVD}/figures/examples.{suffix}" for suffix in FIGURE_FORMATS if drawn]
    return [*tables, *studies.table("msvd"), *figures]


def msvd_predictions(table):
    """MSVD has one official fold. With random ones, these rules take the first."""
    return [plan.predictions("msvd", model)[0] for model in plan.runnable("msvd", table)]


def msvd_scored_rows(wildcards):
    return plan.rows("msvd", "captioning") | plan.rows("msvd", "frames")


def msvd_compared_scores(wildcards):
    rows = msvd_scored_rows(wildcards)
    files = {"scores": [f"{MSVD}/scores/{model}.json" for model, reason in rows.items() if reason is None]}
    if plan.has_frames("msvd") and plan.runnable("msvd", "captioning"):
        files["shuffled"] = f"{MSVD}/shuffled_scores.json"
    return files


rule msvd:
    """Venugopalan et al. (2015). Its Table 4 is made once ratings have come back."""
    input:
        msvd_products(),
    localrule: True


rule msvd_svo_tables:
    input:
        segments=f"{MSVD}/segments.json",
        coverage=f"{MSVD}/coverage.json",
        predictions=lambda w: msvd_predictions("svo"),
    output:
        any_valid=table_files("svo_any", "msvd"),
        most_frequent=table_files("svo_frequent", "msvd"),
    log:
        f"{LOGS}/msvd/tables/svo.log",
    conda:
        ENVIRONMENT
    params:
        stage=stage("vidcap.analysis.msvd_svo:write_tables"),
        rows=lambda w: plan.rows("msvd", "svo"),
        notes=lambda w: plan.notes("msvd"),
    script:
        SCRIPT


rule msvd_shuffled_scores:
    """Table 3's models, with the features shuffled between test clips."""
    input:
        segments=f"{MSVD}/segments.json",
        fold=lambda w: f"{MSVD}/folds/{plan.folds('msvd')[0]}.json",
        frames=f"{MSVD}/frames.h5",
        predictions=lambda w: msvd_predictions("captioning"),
        models=lambda w: [
            folder
            for model in plan.runnable("msvd", "captioning")
            for folder in plan.fitted("msvd", model, plan.folds("msvd")[0])
        ],
    output:
        scores=f"{MSVD}/shuffled_scores.json",
    log:
        f"{LOGS}/msvd/shuffled_scores.log",
    conda:
        ENVIRONMENT
    params:
        stage=stage("vidcap.analysis.msvd_shuffling:score_shuffled"),
        names=lambda w: plan.runnable("msvd", "captioning"),
        seed=config["seed"],
    script:
        SCRIPT


rule msvd_comparisons:
    input:
        unpack(msvd_compared_scores),
        coverage=f"{MSVD}/coverage.json",
    output:
        tables=table_files("comparisons", "msvd"),
    log:
        f"{LOGS}/msvd/tables/comparisons.log",
    conda:
        ENVIRONMENT
    params:
        stage=stage("vidcap.analysis.msvd_comparisons:write_table"),
        rows=msvd_scored_rows,
        shuffled_rows=lambda w: list(plan.rows("msvd", "captioning")),
        fold=lambda w: plan.folds("msvd")[0],
        notes=lambda w: plan.notes("msvd"),
    script:
        SCRIPT


rule msvd_examples:
    input:
        segments=f"{MSVD}/segments.json",
        manifest=f"{MSVD}/videos.json",
        predictions=lambda w: msvd_predictions("captioning"),
        scores=lambda w: plan.scores("msvd", "captioning"),
    output:
        figures=figure_files("examples", "msvd"),
    log:
        f"{LOGS}/msvd/figures/examples.log",
    conda:
        ENVIRONMENT
    params:
        stage=stage("vidcap.analysis.msvd_examples:draw_examples"),
        names=lambda w: plan.runnable("msvd", "captioning"),
        notes=lambda w: plan.notes("msvd"),
    script:
        SCRIPT
