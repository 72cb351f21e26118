from vidcap.download.folders import MEDIA_ENDINGS, listing


def own_folders(dataset):
    """The user's folders of videos. Those that the workflow unpacks change only by its rules."""
    sources = filter(plan.sources.is_local, plan.datasets[dataset].media(plan.sources.data))
    return [plan.sources.packed(source.name) for source in sources]


def youtube_settings(wildcards):
    return config["download"] if plan.uses_youtube(wildcards.dataset) else None


def track_language(wildcards):
    """Captions are fetched on the same visit as their video, if they will be wanted."""
    transcribed = plan.settings[wildcards.dataset].get("speech") == "transcribe"
    wanted = transcribed and plan.uses_youtube(wildcards.dataset) and "youtube" in config["speech"]["sources"]
    return config["speech"]["language"] if wanted else None


rule download:
    output:
        target=f"{plan.sources.store}/{{name}}",
    log:
        f"{LOGS}/download/{{name}}.log",
    wildcard_constraints:
        name=plan.sources.pattern(generated=False),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        stage=stage("vidcap.download.fetch:fetch", version=1),
        name=lambda w: w.name,
        url=lambda w: plan.sources.by_name[w.name].url,
        sha256=lambda w: plan.sources.by_name[w.name].sha256,
    script:
        SCRIPT


rule unpack:
    input:
        archive=lambda w: plan.sources.packed(w.name),
    output:
        folder=directory(f"{plan.sources.store}/{{name}}.unpacked"),
    log:
        f"{LOGS}/unpack/{{name}}.log",
    wildcard_constraints:
        name=plan.sources.pattern(generated=plan.sources.synthetic),
    conda:
        ENVIRONMENT
    params:
        stage=stage("vidcap.download.archives:unpack", version=1),
    script:
        SCRIPT


rule manifest:
    """Each video's state and file. One local job, because YouTube limits what one address may fetch."""
    input:
        annotations=f"{RESULTS}/{{dataset}}/annotations.json",
        folders=lambda w: plan.media(w.dataset),
    output:
        manifest=f"{RESULTS}/{{dataset}}/videos.json",
    log:
        f"{LOGS}/{{dataset}}/manifest.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        stage=stage("vidcap.download.videos:write_manifest", version=1),
        code=lambda w: listing(own_folders(w.dataset), MEDIA_ENDINGS),
        youtube=youtube_settings,
        language=track_language,
    script:
        SCRIPT
