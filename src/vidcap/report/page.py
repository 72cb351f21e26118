"""The report: one page that needs no network and no other file."""

import base64
import json
import logging
import platform
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import jinja2
import yaml

from vidcap._version import __version__
from vidcap.evaluation.scores import signature
from vidcap.report.captions import captions_of
from vidcap.report.claims import METHOD, VERDICTS, claims_table
from vidcap.report.coverage import describe_coverage
from vidcap.report.paper import Paper
from vidcap.report.results import UNASKED, Results
from vidcap.report.table import FOLDS, TESTS
from vidcap.support.files import header, restore, write_text

FIGURES = {
    "examples": "Example captions",
    "distributions": "Lengths of speech and captions",
    "diversity": "Diversity of the captions",
    "curves_captioning": "Learning curves",
}
# Others follow by name.
ORDER = ("captioning", "dense", "development", "examples", "statistics", "distributions", "diversity")
CAPTIONERS = {  # By their names in config.yaml.
    "constant": "One constant sentence for every segment",
    "speech": "The recognised speech, taken as the caption",
    "filtered_speech": "The speech without the words that captions seldom use",
    "retrieval": "Retrieval: the training caption that is most like the speech",
    "transformer": "A Transformer, trained from scratch",
    "pretrained": "A pretrained language model, fine-tuned with LoRA",
    "vision_language": "A pretrained vision-language model, as it is or fine-tuned with LoRA",
    "lstm": "An LSTM on frame features",
    "factor_graph": "A subject, a verb and an object from frame features, put into a template",
}
LIBRARIES = (
    *("snakemake", "torch", "numpy", "scipy", "scikit-learn", "spacy", "en-core-web-sm", "pycocoevalcap"),
    *("timm", "av", "onnxruntime", "faster-whisper", "yt-dlp", "matplotlib"),
)

log = logging.getLogger(__name__)


def write_page(
    files: list[Path],
    page: Path,
    tables: list[Path],
    earlier: Sequence[str],
    datasets: Mapping[str, Mapping[str, Any]],
    settings: Mapping[str, Any],
    papers: Mapping[str, Paper],
) -> None:
    """`earlier` are results that this run neither asked for nor checked. `tables` are the claims'."""
    sections = []
    for name, about in datasets.items():
        folder = page.parent / name
        kept, outdated = _split_by_age(
            [path for path in map(Path, earlier) if folder in path.parents], folder
        )
        own = [path for path in files if folder in path.parents]
        if own or kept or outdated:
            results = Results(name, [*own, *kept], **about, average=settings["average"])
            sections.append(_section(results, settings, papers.get(name), _names(kept), _names(outdated)))
    judged = [each for each in sections if each["paper"]]
    claims_table(
        [(each["name"], *verdict) for each in judged for verdict in each["claims"]],
        [f"{each['title']}: {' '.join(each['caveats'])}" for each in judged if each["caveats"]],
    ).save(tables)
    _render(page, f"Video captioning: the {settings['run']} run", sections, settings, "")


def write_dataset_page(
    files: list[Path], page: Path, about: Mapping[str, Any], settings: Mapping[str, Any]
) -> None:
    """The page of one data set, in its folder."""
    results = Results(page.parent.name, files, **about, average=settings["average"])
    section = _section(results, settings)
    _render(page, f"Video captioning on {results.dataset}", [section], settings, f"{results.dataset}/")


def _render(
    page: Path, title: str, sections: Sequence[Mapping[str, Any]], settings: Mapping[str, Any], within: str
) -> None:
    """`within` is the page's own folder among the run's."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    text = templates.get_template("page.html").render(
        header=header("report"),
        title=title,
        within=within,
        synthetic=settings["synthetic"] is not None,
        sections=sections,
        verdicts=VERDICTS,
        method=METHOD,
        captions=[{**each["captions"], "title": each["title"]} for each in sections if each["captions"]],
        settings=yaml.safe_dump(json.loads(json.dumps(settings)), sort_keys=False, default_flow_style=None),
        scorer=signature(settings["average"]),
        versions=_versions(),
    )
    write_text(page, text)
    log.info("wrote %s", page)


def _section(
    results: Results,
    settings: Mapping[str, Any],
    paper: Paper | None = None,
    earlier: Sequence[str] = (),
    outdated: Sequence[str] = (),
) -> dict[str, Any]:
    titles = {**FIGURES, **paper.figures} if paper else FIGURES
    coverage = results.file("coverage.json")
    about = describe_coverage(coverage) if coverage else []
    unchecked = ["Some results are from an earlier command, and were not checked."] if earlier else []
    claims = [(claim, *claim.judge(results)) for claim in paper.claims] if paper else []
    return {
        "name": results.dataset,
        "title": paper.dataset if paper else results.dataset,
        "paper": paper,
        "claims": claims,
        "verdicts": Counter(verdict for _, verdict, _ in claims),
        "unasked": any(UNASKED in evidence for _, _, evidence in claims),
        "notes": results.notes,
        "coverage": about,
        "caveats": [*results.notes, *about[:1], *unchecked],
        "earlier": earlier,
        "outdated": outdated,
        "left_out": restore(coverage, "coverage")["left_out"] if coverage else {},
        "key": _key(results, settings, paper),
        "tables": results.tables,
        "contents": _contents(results, titles, paper.order if paper else ORDER),
        "captions": captions_of(results),
        "not_run": {titles.get(name, f"The table {name}"): why for name, why in results.not_run.items()},
    }


def _contents(results: Results, titles: Mapping[str, str], order: Sequence[str]) -> list[dict[str, Any]]:
    """The figures and tables in order, each table with those behind it."""
    items: list[dict[str, Any]] = [
        {"name": name, "title": titles.get(name, name), "png": base64.b64encode(path.read_bytes()).decode()}
        for name, path in results.within("figures").items()
    ]
    tables = results.tables
    behind = {name: [name + each for each in (TESTS, FOLDS) if name + each in tables] for name in tables}
    items += [
        {"name": name, "title": table.title, "table": table, "behind": behind[name]}
        for name, table in tables.items()
        if not any(name in each for each in behind.values())
    ]
    return sorted(
        items,
        key=lambda item: (order.index(item["name"]) if item["name"] in order else len(order), item["name"]),
    )


def _key(results: Results, settings: Mapping[str, Any], paper: Paper | None) -> dict[str, str]:
    """What each model's name means: by the paper, or else by its entry in the configuration."""
    entries = settings["datasets"][results.dataset].get("models", {})
    key = {}
    for model in dict.fromkeys(name.partition("@")[0] for name in results.models):
        entry = (
            {"captioner": entries[model]} if isinstance(entries.get(model), str) else entries.get(model, {})
        )
        captioner = entry.get("captioner")
        meaning = CAPTIONERS.get(captioner, f"The captioner {captioner}") if captioner else None
        meaning = "Another system's captions, read from a file" if "predictions" in entry else meaning
        if meaning := paper.abbreviations.get(model, meaning) if paper else meaning:
            key[results.names.get(model, model)] = meaning
    return key


def _split_by_age(paths: Sequence[Path], folder: Path) -> tuple[list[Path], list[Path]]:
    """Everything is made from the segments, so whatever is older than they are is out of date."""
    segments = folder / "segments.json"
    made = segments.stat().st_mtime_ns if segments.exists() else 0
    kept: list[Path] = []
    outdated: list[Path] = []
    for path in filter(Path.exists, paths):
        is_result = path.parent != folder
        (outdated if is_result and path.stat().st_mtime_ns < made else kept).append(path)
    return kept, outdated


def _names(paths: Sequence[Path]) -> list[str]:
    return sorted({path.stem for path in paths if path.parent.name in ("tables", "figures")})


def _versions() -> dict[str, str]:
    installed = {name: each.version for name in LIBRARIES for each in metadata.distributions(name=name)}
    system = f"{platform.system()} {platform.machine()}"
    return {"vidcap": __version__, "Python": platform.python_version(), **installed, "System": system}
