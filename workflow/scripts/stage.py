"""Every rule's script: hands the rule's named files and settings to a function of the package."""

import importlib
import importlib.util
import os
import sys

# The very package that planned the run. A conda environment holds only its dependencies.
spec = importlib.util.spec_from_file_location("vidcap", os.environ["VIDCAP_PACKAGE"])
sys.modules["vidcap"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["vidcap"])

importlib.import_module("vidcap.workflow.stage").run(snakemake)  # noqa: F821
