"""Usage: all_test.py SKALD [TEST...]. In one process, so that they share a broker."""

import unittest

from cloud_events_test import CloudEvents  # noqa: F401
from configuration_test import Configuration  # noqa: F401
from embedded_test import Embedded  # noqa: F401
from masstransit_test import Calls, Failures, MyServiceBus, Requests, Subscriptions  # noqa: F401
from nodes_test import Nodes  # noqa: F401
from nservicebus_test import NServiceBus  # noqa: F401
from outages_test import Outages  # noqa: F401
from sample_test import Sample  # noqa: F401

unittest.main()
