import numpy as np
import pytest
from helpers import ODD_NAMES

import feasarm as fa


@pytest.fixture(scope="session")
def odd():
    """A result whose arms, metric and error all have awkward names."""
    study = fa.Study(ODD_NAMES, ["x <= 4.5", "`$y$ <i>` <= 1"], 400)
    study.fail(study.ask()[0], "<script>alert(1)</script>\x1b[2J")
    while trials := study.ask():
        rng, at = np.random.default_rng(trials[0].seed), ODD_NAMES.index(trials[0].arm)
        study.tell(trials[0], {"x": rng.normal(at), "$y$ <i>": rng.normal()})
    return study.result()
