"""What every other package uses: arrays, errors, files of ours, threads and table output."""
