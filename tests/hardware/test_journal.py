import numpy as np
import pytest

from enose.recordings import Channel, InputError, Layout, Run
from enose.recordings.journal import Journal, load_journal

LAYOUT = Layout([Channel("a", "Hz"), Channel("µ", "Hz")], 2.0, "measured", [Channel("heater", "", "ambient")])
SIGNAL = 1e7 + np.arange(24.0).reshape(3, 2, 4) / 10


def write(path, numbers):
    """Returns the file's size each time two more samples, or a run's end, are in it."""
    sizes = []
    with Journal(path) as journal:
        if not journal.header:
            journal.describe(LAYOUT, {})
        for number in numbers:
            run = Run(SIGNAL[number], f"run {number}", phases={"fill": (0, 2)}, monitor=np.ones((1, 2)))
            journal.outline(run, is_new=True)
            for block in np.split(run.signal, 2, axis=1):
                journal.extend(block)
                sizes.append(path.stat().st_size)
            journal.finish(run)
            sizes.append(path.stat().st_size)
    return sizes


def test_a_cut_anywhere_keeps_all_that_was_written_and_the_campaign_can_go_on(tmp_path):
    path = tmp_path / "runs.nc.journal"
    sizes = write(path, range(3))
    whole = path.read_bytes()
    for cut in [0, 5, *range(20, len(whole), 37), *sizes]:
        path.write_bytes(whole[:cut] + bytes(100 * (cut > 16 and cut % 2)))  # a power cut can leave zeros
        finished, blocks = divmod(sum(size <= cut for size in sizes), 3)
        if finished or blocks:
            dataset = load_journal(path)
            assert list(dataset["samples"]) == [4] * finished + [2 * blocks] * bool(blocks)
            assert list(dataset["complete"]) == [1] * finished + [0] * bool(blocks)
        write(path, range(finished, 3))
        np.testing.assert_array_equal(load_journal(path)["signal"], SIGNAL)


def test_damage_in_the_middle_another_file_and_a_second_writer_are_refused(tmp_path):
    path = tmp_path / "runs.nc.journal"
    write(path, range(3))
    with Journal(path), pytest.raises(InputError, match="in use"):
        Journal(path)
    for content, message in ((path.read_bytes().replace(b"run 1", b"run 9"), "damaged"), (b"notes", "not a journal")):
        path.write_bytes(content)
        with pytest.raises(InputError, match=message):
            Journal(path)
        assert path.read_bytes() == content
