"""The demo, the doctor, the backtest, the evaluations and the page's build."""
