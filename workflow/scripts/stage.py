"""Every rule's script: hands the rule's named files and settings to a function of the package."""

from vidcap.workflow.stage import run

run(snakemake)  # noqa: F821
