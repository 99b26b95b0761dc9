#!/usr/bin/env bash
# One shard of a sweep for each task of a job array. The arguments are those of `roweisposes sweep`:
#
#   sbatch scripts/sweep.slurm scripts/roweis-map.toml -o out/map
#   roweisposes sweep scripts/roweis-map.toml -o out/map --gather    # once the array has ended
#
# Submit it where `roweisposes` is on the PATH, with an output folder that every node can write.
# The array must run from 0 without gaps. After a time-out, submit the whole of it again: finished
# cells are kept.

#SBATCH --job-name=roweisposes
#SBATCH --array=0-7
#SBATCH --cpus-per-task=4
#SBATCH --mem-per-cpu=2G
#SBATCH --time=01:00:00

exec roweisposes sweep "$@" \
    --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" \
    --jobs "${SLURM_CPUS_PER_TASK:-1}"
