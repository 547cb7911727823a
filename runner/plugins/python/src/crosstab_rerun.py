"""Starts pytest with the `sys.path` that the whole run had: `python -m crosstab_rerun PATH ...`."""

import json
import sys

sys.path[:] = json.loads(sys.argv.pop(1))

import pytest  # noqa: E402

sys.exit(pytest.main())
