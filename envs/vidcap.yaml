name: vidcap
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - openjdk=17
  - spacy-model-en_core_web_sm=3.8
  - pip
  - pip:
      # The project's own folder, as seen from .snakemake/conda/, where Snakemake copies this file.
      - --editable ../..
