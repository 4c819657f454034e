"""The whole command in a fresh process. Arguments: the result's file, the stage's name, then the command's own."""

import sys
import time

from cranioface.engine.cli import main

from .clock import Clock, peak_mb

if __name__ == "__main__":
    if main(sys.argv[3:]):
        raise SystemExit(1)
    Clock({sys.argv[2]: (time.process_time(), peak_mb())}).save(sys.argv[1])
