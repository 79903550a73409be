"""The far end of harness.process.run_peer."""

import importlib
import json
import pickle
import sys
from pathlib import Path

module, output = sys.argv[1:]
runs = importlib.import_module(f"harness.peers.{module}").run(**json.load(sys.stdin))
Path(output).write_bytes(pickle.dumps(runs))
