"""Stand in for a clinic: fill in a sheet with simulated patients.

The rates are those of a secukinumab trial (Genovese et al. 2013).
"""

import csv
import random
import sys
from pathlib import Path

RATES = {
    "placebo": (0.36, 0.58),
    "25 mg": (0.34, 0.519),
    "75 mg": (0.469, 0.612),
    "150 mg": (0.465, 0.465),
    "300 mg": (0.537, 0.61),
}

sheet = Path(sys.argv[1])
rows = list(csv.DictReader(sheet.read_text().splitlines()))
for row in rows:
    rng = random.Random(row["seed"])
    if rng.random() < 0.02:
        row["error"] = "withdrew"
    else:
        row["effective"], row["adverse"] = (int(rng.random() < rate) for rate in RATES[row["arm"]])
with sheet.open("w", newline="") as file:
    writer = csv.DictWriter(file, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
