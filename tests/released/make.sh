#!/usr/bin/env bash
# Writes 0.1.0.zip: files as that release made them. Usage: make.sh PATH_TO_ITS_AUTOGRADER
set -euo pipefail
autograder=$1 here=$(cd "$(dirname "$0")" && pwd)
cd "$(mktemp -d)"

"$autograder" init course
(cd course && "$autograder" new smoothing)
# One of the bank's assignments stands for the rest.
find course/{assignments,reference,student_templates} -mindepth 1 -maxdepth 1 -type d \
    ! -name lasso ! -name smoothing -exec rm -r {} +
find course/data -name '*.csv' ! -name diabetes.csv -delete

"$autograder" --course course build smoothing --out dist --solved
mkdir class
unzip -q dist/smoothing-student.zip
(cd smoothing && cp ../dist/smoothing-solved.ipynb smoothing.ipynb && "$autograder" submit)
mv smoothing/smoothing-submission.zip class/packed.zip
python3 -m zipfile -c class/whole_folder.zip smoothing
cp course/student_templates/smoothing/smoothing.py class/blank.py

grade() { "$autograder" --course course grade smoothing class --out results; }
grade
printf 'student,window_size,manual,comment\npacked,2,,Well argued.\nwhole_folder,1,-1,\nblank,0,,\n' > results/marks.csv
grade

find . -name __pycache__ -prune -exec rm -r {} +
python3 -m zipfile -c "$here/0.1.0.zip" course class results
