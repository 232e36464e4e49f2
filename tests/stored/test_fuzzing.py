import pytest

from tests.fuzzing import FORMATS, try_case

CASES = {"svg": 150, "dxf": 30, "corrections": 8, "cameras": 30, "pages": 30, "parts": 8}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", FORMATS)
def test_a_damaged_file_is_read_or_clearly_refused(name, tmp_path):
    for seed in range(CASES.get(name, 40)):
        try_case(FORMATS[name], seed, tmp_path)
