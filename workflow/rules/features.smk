import re

from vidcap.files import digest
from vidcap.vision import FEATURES_VERSION

SAMPLED = {name: entry["features"] for name, entry in plan.settings.items() if plan.has_frames(name)}
RELEASED = [name for name in SAMPLED if plan.uses_released_features(name)]


def backbone_label(dataset):
    """Data sets and presets that name the same weights share one folder."""
    name, weights = SAMPLED[dataset]["backbone"], SAMPLED[dataset].get("weights")
    return re.sub(r"[^\w.-]", "-", name) + (f"-{digest(weights)[:8]}" if weights else "")


def backbone_entry(wildcards):
    return next(SAMPLED[name] for name in SAMPLED if backbone_label(name) == wildcards.backbone)


def own_weights(wildcards):
    weights = backbone_entry(wildcards).get("weights")
    return {"weights": str(Path(weights).expanduser())} if weights else {}


def sampling_of(wildcards):
    return {key: SAMPLED[wildcards.dataset].get(key) for key in ("frames", "every", "fps", "folder_fps")}


def features_label(wildcards):
    entry = SAMPLED[wildcards.dataset]
    return entry["backbone"] + (f" with {Path(entry['weights']).name}" if entry.get("weights") else "")


def any_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


rule backbone:
    """Fetch a backbone's weights here, because compute nodes often have no network."""
    input:
        unpack(own_weights),
    output:
        folder=directory(f"{config['downloads']}/backbones/{{backbone}}"),
    log:
        f"{LOGS}/backbone/{{backbone}}.log",
    wildcard_constraints:
        backbone=any_of(map(backbone_label, SAMPLED)),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        stage=stage("vidcap.vision.backbones:fetch_backbone", version=1),
        name=lambda w: backbone_entry(w)["backbone"],
    script:
        SCRIPT


rule extract_features:
    """One shard's videos, from the cache where they are in it."""
    input:
        manifest=f"{RESULTS}/{{dataset}}/videos.json",
        backbone=lambda w: f"{config['downloads']}/backbones/{backbone_label(w.dataset)}",
    output:
        frames=temp(f"{RESULTS}/{{dataset}}/frames/{{shard}}.h5"),
    log:
        f"{LOGS}/{{dataset}}/features/{{shard}}.log",
    conda:
        ENVIRONMENT
    threads: config["features"].get("threads", 2)
    params:
        stage=stage("vidcap.vision.stages:extract_shard", version=FEATURES_VERSION),
        shard=lambda w: int(w.shard),
        shards=config["shards"],
        sampling=sampling_of,
        settings={key: value for key, value in config["features"].items() if key != "threads"},
    script:
        SCRIPT


rule join_features:
    input:
        shards=expand(f"{RESULTS}/{{{{dataset}}}}/frames/{{shard}}.h5", shard=range(config["shards"])),
    output:
        frames=f"{RESULTS}/{{dataset}}/frames.h5",
    log:
        f"{LOGS}/{{dataset}}/features/join.log",
    wildcard_constraints:
        dataset=any_of(name for name in SAMPLED if name not in RELEASED),
    conda:
        ENVIRONMENT
    params:
        stage=stage("vidcap.vision.stages:join_shards", version=FEATURES_VERSION),
        backbone=features_label,
        sampling=sampling_of,
    script:
        SCRIPT


rule import_features:
    """YouCook2's own release, in place of extraction."""
    input:
        release=lambda w: plan.extra(w.dataset, "features"),
        counts=lambda w: plan.extra(w.dataset, "frame_counts"),
        annotations=f"{RESULTS}/{{dataset}}/annotations.json",
    output:
        frames=f"{RESULTS}/{{dataset}}/frames.h5",
    log:
        f"{LOGS}/{{dataset}}/features/import.log",
    wildcard_constraints:
        dataset=any_of(RELEASED),
    conda:
        ENVIRONMENT
    params:
        stage=stage("vidcap.vision.released:import_release", version=1),
    script:
        SCRIPT
