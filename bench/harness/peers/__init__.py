"""The peers. Each runs in a process of its own, through harness.process.run_peer."""
