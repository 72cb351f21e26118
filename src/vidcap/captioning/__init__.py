"""From one video to its timed steps: what `vidcap caption` and `vidcap.load` do."""
