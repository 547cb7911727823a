"""Python imports this name as it starts up, so it is how Crosstab enters every Python process.

Any version must be able to read this file, so that one which is too old is named.
"""

import sys

__import__("crosstab_start" if sys.version_info[:2] >= (3, 9) else "crosstab_too_old")
