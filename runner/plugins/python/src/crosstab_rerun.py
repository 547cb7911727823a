"""Starts pytest with the `sys.path` that the whole run had: `python -m crosstab_rerun PATH ...`."""

import gc
import json
import sys

sys.path[:] = json.loads(sys.argv.pop(1))

# What pytest imports is never freed, and to search it for garbage takes a tenth of a short run.
gc.disable()
import pytest  # noqa: E402

gc.freeze()
gc.enable()

sys.exit(pytest.main())
