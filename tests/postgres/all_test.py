"""The quick tests, which share one PostgreSQL."""

import unittest

from move_test import Move
from nodes_test import Nodes
from set_up_test import SetUp

__all__ = ["Move", "Nodes", "SetUp"]

if __name__ == "__main__":
    unittest.main()
