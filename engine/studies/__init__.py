"""Many runs of many setups, their statistics, and reports on them."""
