from benchmarks.actions import copied_samples, rounds


def test_random_actions_raise_nothing_mix_no_files_and_leave_nothing_behind(window, tmp_path):
    files = [path for path in copied_samples(tmp_path) if path.suffix in (".svg", ".dxf")]
    assert list(rounds(window, files, 120, seed=1)) == [120]
