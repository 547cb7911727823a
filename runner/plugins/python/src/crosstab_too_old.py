"""Stops a test runner under a Python older than 3.9, before it runs any test, and says why.

It is written for those versions, down to 2.7, so its types are in comments.
"""

import json
import os
import sys


class Refusal:
    """Looks at each import, and finds no module."""

    def find_module(self, name, *_rest):  # type: (str, object) -> None
        # A wrapper's other programs may import unittest without running tests.
        is_runner = name == "_pytest" or (
            name == "unittest" and "CROSSTAB_WRAPPED" not in os.environ
        )
        if is_runner:
            with open(os.environ["CROSSTAB_PLAN"]) as orders:
                path = json.load(orders)["journal"]
            version = ".".join(map(str, sys.version_info[:3]))
            message = "Python " + version + " is too old. Run the tests with Python 3.9 or later."
            with open(path, "a") as journal:
                journal.write(json.dumps({"event": "error", "message": message}) + "\n")
            os._exit(2)

    find_spec = find_module


if "CROSSTAB_PLAN" in os.environ:
    sys.meta_path.insert(0, Refusal())
