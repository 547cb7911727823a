"""Lets the tests import the plug-in, and keeps bytecode out of `src`, which is embedded whole."""

import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).parent.parent / "src"))
