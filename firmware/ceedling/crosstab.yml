# A mixin for a Ceedling project whose tests run on a board or an emulator. It expects Crosstab's
# release folder at vendor/crosstab. docs/guides/firmware.md is the manual.
:project:
  :build_root: build/crosstab

:plugins:
  :load_paths:
    - vendor/crosstab/ceedling
  :enabled:
    - crosstab

:paths:
  :include:
    - vendor/crosstab/include

:files:
  :support:
    - +:vendor/crosstab/unity/crosstab_unity.c
