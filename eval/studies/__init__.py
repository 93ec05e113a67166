"""Studies of bidding rules: mine for leaks, judge rules, freeze a set, and measure it once on final deals."""
