"""The backtest over several repositories together."""

import time

from podmate import backtesting
from podmate.commands.foresight import print_scores
from podmate.pairs import read_pairs


def pooled(sources):
    results = []
    for repo, file in sources:
        pairs, started = read_pairs(file.read_bytes(), file.name), time.perf_counter()
        results += backtesting.backtest(backtesting.open_repository(repo), pairs, with_truth=True)
        print(f"{file.name}: {len(pairs)} pairs, {len(pairs) / (time.perf_counter() - started):.0f} a second")
    print_scores(results)
