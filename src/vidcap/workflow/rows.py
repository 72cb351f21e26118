"""The models of a configuration, with their defaults filled in and their grids and sweeps laid out."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from vidcap.errors import VidcapError
from vidcap.support.files import digest
from vidcap.support.fingerprint import PACKAGE

ONLY_POINT = "default"
BASELINE = "Even"  # The row of a table of finders that is there unasked.
CHOICES = ("grid", "sweep")
# The keys of a model's entry that the workflow reads. All others are the captioner's settings.
ROW_KEYS = ("inputs", "tables", "folds", "pretrain", "corpora", "needs", *CHOICES)
SETTING = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Needs:
    """What a model declares, so that planning need not import it."""

    gpu: bool | str = False  # "fit" if it captions quickly without one.
    memory_mb: int | None = None
    minutes: int | None = None  # For one job.
    hub: Sequence[Any] = ()  # Names, or mappings of `model`, `revision` and `files`.
    files: Sequence[str] = ()


@dataclass(frozen=True)
class Model:
    name: str
    source: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)
    inputs: Sequence[str] = ()
    tables: Sequence[str] = ("captioning",)
    # The settings that vary, by a label that names them.
    points: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    folds: int | None = None  # Only the first so many.
    pretrain: str | None = None  # The pretraining that it starts from.
    corpora: Sequence[str] = ()  # Of a pretraining: the data sets that it is fitted on.
    needs: Needs = field(default_factory=Needs)
    predictions: str | None = None  # Another system's file, in place of a captioner.
    system: str | None = None  # Which system, if that file holds several.
    captions: str | None = None  # Of a finder: the model that captions what it finds.

    @property
    def is_neural(self) -> bool:
        return bool(self.needs.gpu)

    def captioner(self, point: str = ONLY_POINT) -> dict[str, Any]:
        """What `plugins.build` takes."""
        return {"source": self.source, "settings": {**self.settings, **self.points[point]}}

    def hub_models(self, point: str = ONLY_POINT) -> list[dict[str, Any]]:
        entries = ({"model": each} if isinstance(each, str) else each for each in self.needs.hub)
        return [{key: self._filled(value, point) for key, value in each.items()} for each in entries]

    def reads(self, point: str = ONLY_POINT) -> list[str]:
        """The files that it declares, and the folders that stand in for hub models."""
        files = filter(None, (self._filled(file, point) for file in self.needs.files))
        folders = (each["model"] for each in self.hub_models(point) if Path(each["model"]).is_dir())
        return [str(Path(path).expanduser()) for path in (*files, *folders)]

    def all_reads(self) -> list[str]:
        return sorted({file for point in self.points for file in self.reads(point)})

    def _filled(self, value: Any, point: str) -> Any:
        """`{name}` stands for that setting's value, and `{vidcap}` for the package's folder."""
        if not isinstance(value, str):
            return value
        settings = {"vidcap": str(PACKAGE)} | self.captioner(point)["settings"]
        for name in set(SETTING.findall(value)) - settings.keys():
            raise VidcapError(f"The `needs` of {self.name} name the setting {name!r}. Give it a value.")
        whole = SETTING.fullmatch(value)
        return settings[whole[1]] if whole else SETTING.sub(lambda found: str(settings[found[1]]), value)


def models_of(
    entries: Mapping[str, Any], shared: Mapping[str, Any], kind: str = "captioner"
) -> dict[str, Model]:
    """`shared` has the entries that a row may name under the key `kind`."""
    return {
        model.name: model
        for name, entry in entries.items()
        if entry is not None
        for model in _rows(name, {kind: entry} if isinstance(entry, str) else dict(entry), shared, kind)
    }


def finders_of(entries: Mapping[str, Any], config: Mapping[str, Any]) -> dict[str, Model]:
    """With the baseline first, unless the entries have their own or set it to null."""
    shared = config["finders"] | {"speech": config["step_finder"] | config["finders"]["speech"]}
    rows = models_of(entries, shared, "finder")
    if (
        not rows
        or BASELINE in entries
        or any(row.source == shared["even"]["source"] for row in rows.values())
    ):
        return rows
    captions = next(filter(None, (row.captions for row in rows.values())), None)
    return models_of({BASELINE: {"finder": "even", "captions": captions}}, shared, "finder") | rows


def pretrainings_of(entries: Mapping[str, Any], captioners: Mapping[str, Any]) -> dict[str, Model]:
    """One for each point of a grid, named `<pretraining>@<point>`."""
    singles = (
        replace(
            model,
            name=name if len(model.points) == 1 else f"{name}@{point}",
            settings=model.captioner(point)["settings"],
            points={ONLY_POINT: {}},
        )
        for name, model in models_of(entries, captioners).items()
        for point in model.points
    )
    return {model.name: model for model in singles}


def pretraining_for(model: Model, point: str, pretrainings: Mapping[str, Model]) -> Model:
    """Of the points of the pretraining that it names, the one whose settings agree with its own."""
    named = [each for name, each in pretrainings.items() if name.partition("@")[0] == model.pretrain]
    ours = model.captioner(point)["settings"]
    varied = [key for key, value in named[0].settings.items() if any(e.settings[key] != value for e in named)]
    for each in named:
        if all(key in ours and each.settings[key] == ours[key] for key in varied):
            return each
    raise VidcapError(
        f"No point of the pretraining {model.pretrain} has the same {', '.join(varied)} as {model.name}. "
        "Give the two the same grid, or the pretraining single values."
    )


def _rows(name: str, own: dict[str, Any], captioners: Mapping[str, Any], kind: str) -> Iterator[Model]:
    if "predictions" in own and kind not in own:
        yield Model(name, predictions=str(Path(own.pop("predictions")).expanduser()), **own)
        return
    named = own.pop(kind)
    shared = captioners.get(named, {})
    # What is said of a setting for this model alone, as a value, a grid or a sweep, replaces what is shared.
    mine = {*own, *(key for choice in CHOICES for key in own.get(choice, {}))}
    grid, sweep = (
        {key: values for key, values in shared.get(choice, {}).items() if key not in mine}
        | own.get(choice, {})
        for choice in CHOICES
    )
    merged = {**shared, **own}
    model = Model(
        name=name,
        source=merged.pop("source", named),
        captions=merged.pop("captions", None) if kind == "finder" else None,
        settings={key: value for key, value in merged.items() if key not in ROW_KEYS},
        inputs=merged.get("inputs", [] if kind == "finder" else ["speech"]),
        tables=merged.get("tables", ["captioning"]),
        points={_label(point) or ONLY_POINT: point for point in _combinations(grid)},
        folds=merged.get("folds"),
        pretrain=merged.get("pretrain"),
        corpora=merged.get("corpora", []),
        needs=Needs(**shared.get("needs", {}) | own.get("needs", {})),
    )
    for values in _combinations(sweep):
        suffix = "".join(f"@{_plain(str(value))}" for value in values.values())
        yield replace(model, name=name + suffix, settings={**model.settings, **values})


def _combinations(choices: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(choices, values, strict=True)) for values in itertools.product(*choices.values())]


def _label(point: Mapping[str, Any]) -> str:
    """Part of a path and a wildcard, which Snakemake would split at a comma on its way to a cluster."""
    return "+".join(f"{key}={_plain(str(value))}" for key, value in sorted(point.items()))


def _plain(value: str) -> str:
    safe = re.sub(r"[^\w.-]+", "_", value)
    return safe if safe == value else f"{safe}-{digest(value)[:6]}"
