import pytest

from vidcap.cli import main
from vidcap.cli.run import PRESETS, snakemake_arguments
from vidcap.support.cache import entry

DEMO, MINE = str(PRESETS / "demo.yaml"), str(PRESETS / "laptop.yaml")


@pytest.mark.parametrize(
    ("preset", "given", "expected"),
    [
        ("paper", ["msvd"], ["msvd", "--cores", "all"]),
        ("demo", ["-c2", "tables"], ["-c2", "tables", "--configfile", DEMO]),
        ("demo", ["-j1", f"--configfile={MINE}"], ["-j1", "--configfile", DEMO, MINE]),
    ],
)
def test_the_preset_comes_before_the_users_own_settings(preset, given, expected):
    assert snakemake_arguments(preset, given)[2:] == [*expected, "--scheduler", "greedy"]


def test_a_missing_configuration_file_gets_one_message():
    with pytest.raises(SystemExit, match=r"mine\.yaml does not exist"):
        main(["run", "--configfile", "mine.yaml"])


def test_clearing_a_stage_touches_nothing_else(tmp_path, capsys):
    files = [
        entry(tmp_path, "features", "a"),
        entry(tmp_path, "videos", "a"),
        tmp_path / "thesis" / "ab" / "draft",
    ]
    for path in files:
        path.parent.mkdir(parents=True)
        path.write_bytes(bytes(1_500_000))
    main(["cache", "--folder", str(tmp_path), "--clear", "features"])
    assert capsys.readouterr().out.split() == ["Cleared", "features.", "videos", "1", "files", "1.5", "MB"]
    with pytest.raises(SystemExit, match="no stage 'thesis'"):
        main(["cache", "--folder", str(tmp_path), "--clear", "thesis"])
    assert [path.exists() for path in files] == [False, True, True]


def test_clearing_keeps_other_files_beside_the_entries(tmp_path, capsys):
    ours = entry(tmp_path, "videos", "a", suffix=".mp4")
    link, photo = ours.with_suffix(""), ours.with_suffix(".jpg")
    theirs = [photo, ours.with_name("notes.txt"), tmp_path / "videos/thesis.tex", tmp_path / "linked/a"]
    for path in (ours, *theirs):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    link.symlink_to(tmp_path / "linked")
    main(["cache", "--folder", str(tmp_path), "--clear", "videos"])
    assert "did not write, which stay" in capsys.readouterr().out
    assert all(path.exists() for path in theirs) and not ours.exists() and not link.is_symlink()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a:\n  b: 1\n\tc: 2", "is not valid YAML .line 3"),
        (b"a: caf\xe9", "is not UTF-8"),
        (b"```yaml\na: 1\n```", "is in a code fence"),
        (b"# a: 1", "holds no settings"),
        (b"seed:1", "holds no settings"),
    ],
)
def test_a_fault_in_a_configuration_file_is_named(tmp_path, content, message):
    (tmp_path / "my.yaml").write_bytes(content)
    with pytest.raises(SystemExit, match=f"my.yaml {message}"):
        main(["run", "--configfile", str(tmp_path / "my.yaml")])


def test_targets_after_two_dashes_stay_last():
    arguments = snakemake_arguments("laptop", ["--config", "seed=1", "--", "tables"])
    assert arguments[-2:] == ["--", "tables"] and str(PRESETS / "laptop.yaml") in arguments
