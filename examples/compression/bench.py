"""Compress a random 100 kB of Python's own library, and print the result as JSON."""

import argparse
import bz2
import json
import lzma
import random
import time
import zlib
from pathlib import Path

SIZE = 100_000
CODECS = {
    "zlib": zlib.compress,
    "bz2": bz2.compress,
    "lzma": lambda data, level: lzma.compress(data, preset=level),
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("codec", choices=CODECS)
parser.add_argument("level", type=int)
parser.add_argument("--seed", type=int)
options = parser.parse_args()

rng, files, data = (
    random.Random(options.seed),
    sorted(Path(random.__file__).parent.glob("*.py")),
    b"",
)
while len(data) < SIZE:
    data += rng.choice(files).read_bytes()

start = time.perf_counter()
packed = CODECS[options.codec](data[:SIZE], options.level)
print(json.dumps({"ratio": SIZE / len(packed), "ms": 1000 * (time.perf_counter() - start)}))
