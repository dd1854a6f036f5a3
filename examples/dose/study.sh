#!/bin/sh
# A dose study by spreadsheet, a cohort at a time. It writes its files to the current folder.
set -eu
here=$(dirname "$0")

feasarm init "$here/spec.toml" --study dose.db
for cohort in 1 2 3 4 5 6; do
  feasarm ask dose.db -n 400 -o "cohort-$cohort.csv"
  [ -f "cohort-$cohort.csv" ] || break  # all is settled
  python "$here/clinic.py" "cohort-$cohort.csv"
  feasarm tell dose.db "cohort-$cohort.csv"
done
feasarm status dose.db -o dose.html -o dose.json
