#!/bin/sh
# One night of docs/tutorial.md:  sh nightly.sh DAY APPLICATIONS OUTCOMES
# Any step that fails stops it, and it is safe to run again.
set -eu
day=$1 applications=$2 outcomes=$3

# Score nothing if a column has drifted.
nbsql drift "$applications" -m loans --format table
nbsql predict "$applications" -m loans --positive yes --threshold 0.15 --reasons 2 \
    -o "flags_$day.csv" --overwrite

# Learn in a copy, which stays as that day's version.
nbsql copy loans "loans_$day" --replace
nbsql update "$outcomes" -m "loans_$day" --batch "$day"

# Put it to work, unless it is worse by more than chance.
nbsql compare holdout.csv loans "loans_$day" > "comparison_$day.csv"
if grep -q ',worse$' "comparison_$day.csv"; then
    echo "Kept the old model: see comparison_$day.csv." >&2
    exit 1
fi
nbsql copy "loans_$day" loans --replace
