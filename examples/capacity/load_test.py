"""How many requests a second can a small web server take, with 95% answered within 40 ms?

    python examples/capacity/load_test.py [--budget BURSTS] [REPORT ...]

The server runs on this machine, and handles one request at a time in about 4 ms.
"""

import argparse
import random
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import feasarm as fa


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        time.sleep(0.004)  # stands for a query
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


class Server(HTTPServer):
    request_queue_size = 100


def load_test(trial):
    """A short burst of requests at random moments. Its latencies count as one observation."""
    rng, moment, waits = random.Random(trial.seed), time.perf_counter(), []
    with ThreadPoolExecutor(REQUESTS) as clients:
        for _ in range(REQUESTS):
            moment += rng.expovariate(trial.params["rate"])
            time.sleep(max(moment - time.perf_counter(), 0))
            waits.append(clients.submit(milliseconds, moment))
    return {"ms": [wait.result() for wait in waits]}


def milliseconds(due):
    """From when the request was due, so that a slow client cannot flatter the server."""
    opener.open(f"http://127.0.0.1:{server.server_port}/").close()
    return 1000 * (time.perf_counter() - due)


parser = argparse.ArgumentParser()
parser.add_argument("--budget", type=int, default=400, metavar="BURSTS")
parser.add_argument("reports", nargs="*")
options = parser.parse_args()

REQUESTS = 20
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
server = Server(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
result = fa.identify(
    load_test,
    fa.grid(rate=[50, 100, 150, 300, 600, 1200]),
    require="p95(ms) <= 40",
    assume="ms rises with rate",
    maximize="params.rate",
    budget=options.budget,
)
print(result)
for path in options.reports:
    result.save(path)
