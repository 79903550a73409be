#!/bin/sh
#SBATCH --job-name=darwinlab
#SBATCH --cpus-per-task=1
#SBATCH --time=01:00:00
#SBATCH --output=darwinlab-%A-%a.log
#SBATCH --open-mode=append
#SBATCH --requeue

# One task of a Slurm job array, which fits one shard of a table's series:
#
#   sbatch --array=1-N slurm-array.sh N FOLDER FILE --each COL [more flags of darwinlab fit]
#
# Task I writes FOLDER/I. A task that is stopped resumes when it is run again.
# N is an argument so that some tasks can be sent again, as with --array=2,7.
# Flags of sbatch override those above. Ask for memory with one, as in --mem 500M:
# a line for it here would conflict with sbatch's other ways of asking.
# DARWINLAB names the program, if it is not on the PATH.
set -eu
if [ $# -lt 3 ] || [ -z "${SLURM_ARRAY_TASK_ID-}" ]; then
	echo "usage: sbatch --array=1-N slurm-array.sh N FOLDER FILE --each COL [flags]" >&2
	exit 2
fi
shards=$1 folder=$2
shift 2
exec "${DARWINLAB:-darwinlab}" fit "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" \
	--threads "${SLURM_CPUS_PER_TASK:-1}" --out "$folder/$SLURM_ARRAY_TASK_ID"
