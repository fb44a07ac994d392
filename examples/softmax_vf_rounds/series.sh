#!/usr/bin/env bash
# Plays ten rounds on a copy of examples/softmax_vf. docs/rounds.md walks through them.
# Usage: series.sh NEW_FOLDER, with asctune on PATH.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
mkdir "$1"
cp -r "$here/../softmax_vf" "$1"
cd "$1/softmax_vf"

round() { asctune round . --on virtual "$@"; }
edit() { patch --quiet --no-backup-if-mismatch -p1 <"$here/$1.diff"; }
refused() { round "$@" || [[ $? == 1 ]]; }

round --hypothesis "Baseline: three vector functions for each row"
edit 01-fuse
round --hypothesis "Fuse a row's three vector functions" --bottleneck dispatch
edit 02-drop-barrier
refused --hypothesis "The barrier is not needed" --bottleneck barriers
round --rollback
edit 03-rows-inside
round --hypothesis "Move the loop over rows into the vector function" --bottleneck dispatch
edit 04-reciprocal
round --hypothesis "One division for each row, then multiplications" --bottleneck long-instructions
round --rollback
edit 05-recompute
round --hypothesis "Computing exp twice is cheaper than the barrier" --bottleneck barriers \
    --ordering-proof "y is no longer loaded, and x is never stored, so no load follows a store to its address"
edit 06-reduce-once
round --hypothesis "Reduce once for each row, not for each register" --bottleneck reduction
edit 07-expdif
round --hypothesis "vexpdif replaces vsub and vexp" --bottleneck issue-limit
edit 08-loosen
refused --hypothesis "A looser tolerance would allow a cheaper exp"
round --rollback
edit 09-unroll
round --hypothesis "Unrolling by two overlaps the exp chains" --bottleneck dependency-chain
round --rollback
round --hypothesis "More blocks share the rows" --scan BLOCKS=2,4,8,16,32
round --status
round --export ../best
