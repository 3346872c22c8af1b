"""The backtest over several repositories together."""

import time

from podmate.cli.tools.backtest import print_scores
from podmate.tools.backtest import scoring
from podmate.tools.backtest.pairs import read_pairs


def pooled(sources):
    results = []
    for repo, file in sources:
        pairs, started = read_pairs(file.read_bytes(), file.name), time.perf_counter()
        results += scoring.backtest(scoring.open_repository(repo), pairs, with_truth=True)
        print(f"{file.name}: {len(pairs)} pairs, {len(pairs) / (time.perf_counter() - started):.0f} a second")
    print_scores(results)
