"""The planted faults still fit the code. `make faults` shows that the cases catch them."""

import pytest

from tools.faults.catalog import load_faults


@pytest.mark.parametrize("fault", load_faults(), ids=lambda fault: fault.name)
def test_each_replacement_matches_exactly_once(fault):
    assert fault.faulty_sources()
