"""The Transformer of Hessel et al. 2019, over speech, frames and oracle objects."""
