#!/bin/bash
#SBATCH --job-name=clrig
#SBATCH --output=clrig-%A-%a.log
#
# One shard of a clrig run for each task of a Slurm job array:
#
#   sbatch --wait --array=1-8 clrig-array.sbatch FOLDER VERB [ARGUMENT]...
#   clrig report FOLDER/*.json
#
# CLRIG names the program, if it is not on PATH. The seed is the array's job id, unless the
# arguments have a --seed. To run some shards again, give that, and their total in CLRIG_SHARDS.
set -euo pipefail

if (($# < 2)) || [[ -z ${SLURM_ARRAY_TASK_ID:-} ]]; then
	echo 'usage: sbatch --array=1-N clrig-array.sbatch FOLDER VERB [ARGUMENT]...' >&2
	exit 2
fi
folder=$1 verb=$2
shift 2
mkdir -p -- "$folder"

seed=(--seed "$SLURM_ARRAY_JOB_ID")
for argument; do
	[[ $argument != -- ]] || break
	[[ $argument != --seed && $argument != --seed=* ]] || seed=()
done

# With exec, the SIGTERM of scancel or of the time limit reaches clrig, which then writes its report.
exec "${CLRIG:-clrig}" "$verb" \
	--shard "$SLURM_ARRAY_TASK_ID/${CLRIG_SHARDS:-$SLURM_ARRAY_TASK_COUNT}" \
	"${seed[@]}" --json "$folder/$SLURM_ARRAY_TASK_ID.json" "$@"
