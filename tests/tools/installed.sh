#!/bin/sh
# make installcheck: the installed clrig does its jobs and needs to write only to $TMPDIR.
# It is no part of make check, because installing relinks libraries that other tests are using.
set -eux
clrig=$1/clrig vectors=$2/vectors data=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$clrig" replay "$vectors" --quiet
"$clrig" replay "$data/replay/calls.yaml" --driver "$data/replay/driver.c" --quiet
if "$clrig" devices --json - | jq -e .simulator.available; then
	"$clrig" replay "$data/examples/pass/ping-pong.yaml" --device sim --quiet
fi
"$clrig" init "$2/firmware/vadd.cl" -o "$scratch"
"$clrig" record "$scratch/vadd.yaml" --quiet
"$clrig" stress --requests 32 --quiet
"$clrig" verify "$data/../corpus/correct/one-lock.c" --quick --quiet
"$clrig" capture -o "$scratch/captured" --quiet -- "$clrig" replay "$data/examples/pass/ping-pong.yaml" --quiet
