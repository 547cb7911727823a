"""The parts of `bench/fix-commits`."""
