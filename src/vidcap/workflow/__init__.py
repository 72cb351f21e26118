"""What the Snakefile needs from the package. Nothing here imports Snakemake."""
