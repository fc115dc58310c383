"""JSON, binary files as their own libraries write them, second tables, and exports."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file

from enose.physics.errors import InputError
from enose.recordings import Channel, Layout, Run, from_runs
from enose.recordings.export import description_path, export_csv
from enose.recordings.importers import import_files

SIGNAL = np.random.default_rng(0).normal(100, 5, (2, 40)).round(2)
FRAME = pd.DataFrame({"time": np.arange(40) / 2, "x": SIGNAL[0], "y": SIGNAL[1]})


def assert_the_log(data):
    assert (list(data.channel.values), data.rate) == (["x", "y"], 2)
    np.testing.assert_array_equal(data.signal, [SIGNAL])


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "document",
    [
        FRAME.to_dict("records"),
        FRAME.to_dict("list"),
        FRAME.to_dict(),
        FRAME.to_dict("split"),
        {"pins": [{"n": 1}, {"n": 2}], "feeds": FRAME.to_dict("records")},
        {"time": FRAME["time"].tolist(), "sensors": FRAME[["x", "y"]].to_dict("list")},
        {"t": FRAME["time"].tolist(), "names": ["x", "y"], "gain": [1] * 8, "data": SIGNAL.T.tolist()},
        {"channel": {"id": 9}, "feeds": FRAME.to_dict("records")},
        {"readings": {f"-N{n}": row for n, row in enumerate(FRAME.to_dict("records"))}},
        {"payload": {"interval_ms": 500, "sensors": [{"name": "x"}, {"name": "y"}], "values": SIGNAL.T.tolist()}},
    ],
)
def test_json_documents(read, document, indent):
    data = read({"mint.3k2j9.ingestion-7.json": json.dumps(document, indent=indent)}).dataset
    assert_the_log(data)
    assert data.label.item() == "mint"


def test_settings_beside_the_logs_are_skipped(read):
    imported = read({"a.csv": FRAME.to_csv(), "config.json": '{"pins": [1, 2, 3], "gains": [1, 1, 2]}'})
    assert_the_log(imported.dataset)
    assert len(imported.skipped) == 1


def test_columns_can_be_named_in_json_and_binary_files(tmp_path):
    rows = FRAME.assign(other=1).to_numpy()
    (tmp_path / "a.json").write_text(json.dumps(rows.tolist()))
    np.save(tmp_path / "a.npy", np.rec.fromarrays(rows.T))
    for name in ("a.json", "a.npy"):
        assert_the_log(import_files(tmp_path / name, columns="time,x,y,-").dataset)


def test_parquet(tmp_path):
    pytest.importorskip("pyarrow")
    stamps = pd.Timestamp("2024-03-14 10:00+01:00") + pd.to_timedelta(FRAME["time"], "s")
    FRAME.assign(time=stamps, label=pd.Categorical(["010"] * 40)).set_index("time").to_parquet(tmp_path / "a.parquet")
    assert_the_log(data := import_files(tmp_path).dataset)
    assert (data.label.item(), data.date.values[0]) == ("010", np.datetime64("2024-03-14T09:00"))


def test_tdms(tmp_path):
    nptdms = pytest.importorskip("nptdms")
    properties = {"wf_increment": 0.5, "unit_string": "Volts"}
    with nptdms.TdmsWriter(tmp_path / "a.tdms") as writer:
        writer.write_segment([nptdms.ChannelObject("tea", name, FRAME[name].to_numpy(), properties) for name in "xy"])
    assert_the_log(data := import_files(tmp_path).dataset)
    assert list(data.unit.values) == ["V", "V"]


@pytest.mark.parametrize(
    "variables",
    [
        {"data": SIGNAL.T, "t": FRAME["time"].to_numpy(), "names": ["x", "y"]},
        {"data": SIGNAL, "fs": 2, "names": ["x", "y"]},
        {name: FRAME[name].to_numpy() for name in FRAME},
    ],
)
def test_numpy_and_matlab_files(tmp_path, variables):
    np.savez(tmp_path / "a.npz", **variables)
    savemat(tmp_path / "a.mat", variables)
    assert_the_log(import_files(tmp_path / "a.npz").dataset)
    assert_the_log(import_files(tmp_path / "a.mat").dataset)


def test_an_array_of_runs_and_its_doubtful_axes(tmp_path):
    runs = np.random.default_rng(1).normal(size=(6, 3, 5))
    np.savez(tmp_path / "a.npz", X=runs, y=list("aabbcc"), groups=[1, 2] * 3)
    with pytest.raises(InputError, match="`transpose"):
        import_files(tmp_path, rate="1 Hz")
    data = import_files(tmp_path, rate="1 Hz", transpose=True).dataset
    np.testing.assert_array_equal(data.signal, runs)
    assert (list(data.label.values), data.groups) == (list("aabbcc"), "group")


@pytest.mark.parametrize("suffix", ["npy", "npz", "mat", "parquet", "tdms", "xlsx", "json"])
def test_a_damaged_file_gets_a_message(read, suffix):
    with pytest.raises(InputError, match=f"a.{suffix}"):
        read({f"a.{suffix}": b'{"a": [1,' if suffix == "json" else b"PK\x03\x04" + bytes(range(200))})


@pytest.mark.parametrize("zero_based", [True, False])
def test_sparse_libsvm_files(read, zero_based):
    values = np.array([[1.5, 0, 0, 2], [0, 4, 0, 0], [0, 0, 0, 0], [3, 0, -1, 0]])
    dump_svmlight_file(values, [1, 2, 1, 2], text := io.BytesIO(), zero_based=zero_based, comment="four runs")
    np.testing.assert_array_equal(read({"a.svm": text.getvalue()}).dataset.signal[..., 0], values)


def test_a_second_table_gives_labels_groups_and_amounts(write):
    table = "File;Class;Patient;ethanol [ppm]\nm2.csv;1.10;P7;2,5\nm1;1.1;P3;10\n"
    folder = write({"m1.csv": FRAME.to_csv(), "m2.csv": FRAME.to_csv(), "m3.csv": FRAME.to_csv(), "key.csv": table})
    data = import_files(folder, join=folder / "key.csv").dataset
    assert (list(data.label.values), data.groups, data.patient.values[1]) == (["1.1", "1.10", ""], "patient", "P7")
    np.testing.assert_array_equal(data.amount[:, 0], [10, 2.5, np.nan])
    (folder / "key.csv").write_text(table + "m1;tea;P3;10\n")
    with pytest.raises(InputError, match="several rows"):
        import_files(folder, join=folder / "key.csv")


def test_a_second_table_is_joined_on_a_shared_column(write):
    folder = write({"log.csv": FRAME.assign(id=np.repeat([7, 8], 20)).to_csv(), "key.txt": "id gas\n08 rum\n07 tea"})
    assert list(import_files(folder, join=folder / "key.txt").dataset.label.values) == ["tea", "rum"]


def test_a_second_table_tells_files_of_one_name_apart_by_their_folders(write):
    table = "path,label\ndata\\b\\1.csv,rum\ndata\\a\\1.csv,tea\n"
    folder = write({"a/1.csv": FRAME.to_csv(), "b/1.csv": FRAME.to_csv(), "key.csv": table})
    assert list(import_files(folder, join=folder / "key.csv").dataset.label.values) == ["tea", "rum"]


@pytest.fixture(params=[np.float32, np.float64])
def campaign(request):
    rng = np.random.default_rng(2)
    channels = [Channel("heater, left", "kohm"), Channel("x_ppm", "", "ambient"), Channel("-CO", "ppm", "input")]
    layout = Layout(channels, 18.5, "synthetic", [Channel("block", "degC")], ["bottle"], {"seed": 4, "title": "Gin"})
    runs = [
        Run(
            rng.normal(1e7, 9, (3, 20 + n)).astype(request.param),
            label,
            start=90.0 * n,
            exposure=(0.25, 0.75),
            phases={"purge": (-3.0, n)},
            monitor=rng.normal(size=(1, 5 + n)),
            amounts={"ethanol": (n / 3, "ppm")},
            meta={"bottle": f"0{n // 2}", "repeat": n, "date": np.datetime64("2024-03-14T09:00") + n},
        )
        for n, label in enumerate(["=1", "010", "", "a, b"])
    ]
    return from_runs(layout, runs)


def test_an_export_comes_back_whole(campaign, tmp_path):
    for _ in range(2):
        export_csv(campaign, tmp_path / "runs.csv")
    assert import_files(tmp_path).dataset.identical(campaign)


def test_an_export_is_not_taken_for_another_format(tmp_path):
    channels = [Channel(f"S{n}", "") for n in range(20)]
    runs = [Run(SIGNAL.reshape(20, 4), label) for label in ('{"a":1}', "a=1 b=2 c=3")]
    data = from_runs(Layout(channels, 1 / 10.78, "synthetic"), runs)
    export_csv(data, tmp_path / "runs.csv")
    assert import_files(tmp_path).dataset.identical(data)


def test_an_export_without_its_description_keeps_its_origin_and_groups(campaign, tmp_path):
    export_csv(campaign, tmp_path / "runs.csv")
    description_path(tmp_path / "runs.csv").unlink()
    data = import_files(tmp_path).dataset
    assert (data.origin, data.groups, data.sizes["run"]) == ("synthetic", "bottle", 4)


def test_neither_an_export_nor_an_import_replaces_other_measurements(write, tmp_path):
    folder = write({"a.csv": FRAME.to_csv(), "b.csv": FRAME[:30].to_csv()})
    for _ in range(2):
        imported = import_files(folder / "a.csv", tmp_path / "runs.nc")
    with pytest.raises(InputError, match="measured runs from a"):
        import_files(folder / "b.csv", tmp_path / "runs.nc")
    with pytest.raises(InputError, match="cannot write"):
        export_csv(imported.dataset, folder / "a.csv")
    assert import_files(folder / "b.csv", tmp_path / "runs.nc", overwrite=True).summary()["samples"] == 30


def test_a_runs_own_nested_list_comes_before_the_documents(read):
    x, y = SIGNAL.tolist()
    run = {"samples": [{"x": value} for value in x], "env": {"y": y}}
    data = read({"a.json": json.dumps({"env": {"y": y[::-1]}, "runs": [run, run]})}, rate="1 Hz").dataset
    np.testing.assert_array_equal(data.signal[0].sel(channel=["x", "env_y"]), SIGNAL)


@pytest.mark.parametrize("width", [3, 5])
def test_nested_words_name_no_channels_but_are_accounted_for(read, width):
    rows = np.random.default_rng(0).normal(size=(30, width)).tolist()
    meta = {"tags": list("vwxyz")[:width], "ids": [f"id{n}" for n in range(30)], "pins": [4, 7]}
    imported = read({"a.json": json.dumps({"meta": meta, "data": rows})}, rate="1 Hz")
    assert list(imported.dataset.channel.values) == [f"ch{n + 1}" for n in range(width)]
    fates = imported.summary()["columns"]
    assert all(fates[f"meta_{name}"].startswith("left out") for name in meta)


@pytest.mark.parametrize("count", [2, 5, 12])
def test_an_object_for_each_sensor(read, count):
    signal = np.random.default_rng(0).normal(size=(count, 30))
    document = {f"mq{n}": {"pin": n, "values": values.tolist()} for n, values in enumerate(signal)}
    data = read({"a.json": json.dumps(document)}, rate="1 Hz").dataset
    np.testing.assert_array_equal(data.signal, [signal])


@pytest.mark.parametrize(("count", "is_timed"), [(6, True), (30, False)])
def test_keyed_records_may_hold_a_list(read, count, is_timed):
    signal = np.random.default_rng(0).normal(size=(8, count))
    records = [{"gas": values.tolist()} | ({"time": n} if is_timed else {}) for n, values in enumerate(signal.T)]
    document = {f"-N{n}": record for n, record in enumerate(records)}
    np.testing.assert_array_equal(read({"a.json": json.dumps(document)}, rate="1 Hz").dataset.signal, [signal])


def test_json_with_channels_in_rows_is_transposed_or_refused(read):
    signal = np.random.default_rng(0).normal(size=(5, 30))
    data = read({"a.json": json.dumps(signal.tolist())}, rate="1 Hz", transpose=True).dataset
    np.testing.assert_array_equal(data.signal, [signal])
    with pytest.raises(InputError, match="list of equally long lists"):
        read({"a.json": json.dumps([{"values": row} for row in signal.tolist()])}, rate="1 Hz", transpose=True)


def test_no_list_in_a_json_document_is_lost(read):
    columns = FRAME.to_dict("list")
    data = read({"a.json": json.dumps(columns | {"x": [None, *columns["x"][1:]]})}).dataset
    np.testing.assert_array_equal(data.signal[0, 0], [np.nan, *SIGNAL[0, 1:]])
    with pytest.raises(InputError, match="x has 39 values, not 40"):
        read({"a.json": json.dumps(columns | {"x": columns["x"][1:]})})


@pytest.mark.parametrize(
    "nest",
    [
        lambda x, y: {"x": x, "gas": {"y": y}},
        lambda x, y: {"sensors": {"x": x, "z": x[::-1]}, "gas": {"y": y, "gain": [1, 2]}},
    ],
)
def test_a_list_alone_in_a_nested_object_is_a_column(read, nest):
    data = read({"a.json": json.dumps({"time": FRAME["time"].tolist()} | nest(*SIGNAL.tolist()))}).dataset
    np.testing.assert_array_equal(data.signal[0].sel(channel=["x", "gas_y"]), SIGNAL)


@pytest.mark.parametrize("spell", [lambda y: y, lambda y: y.astype(str), lambda y: y[:, None], lambda y: np.eye(3)[y]])
def test_labels_may_have_a_file_of_their_own(tmp_path, spell):
    runs, classes = np.random.default_rng(1).normal(size=(7, 20, 2)), np.array([2, 0, 1, 1, 0, 2, 2])
    for part, chosen in (("test", slice(3)), ("train", slice(3, None))):
        np.save(tmp_path / f"X_{part}.npy", runs[chosen])
        np.save(tmp_path / f"y_{part}.npy", spell(classes[chosen]))
    data = import_files(tmp_path, rate="1 Hz").dataset
    np.testing.assert_array_equal(data.signal, runs.swapaxes(1, 2))
    assert list(data.label.values) == list("2011022")


def test_two_vectors_named_x_and_y_are_two_runs(tmp_path):
    for name, values in zip("xy", SIGNAL, strict=True):
        np.save(tmp_path / name, values)
    np.testing.assert_array_equal(import_files(tmp_path, rate="1 Hz").dataset.signal[:, 0], SIGNAL)


def test_a_joined_amount_may_be_missing_but_not_doubtful(write):
    folder = write({"m1.csv": FRAME.to_csv(), "key.csv": "file;CO [ppm]\nm1;NA\n"})
    assert np.isnan(import_files(folder, join=folder / "key.csv").dataset.amount.item())
    (folder / "key.csv").write_text("file;CO [ppm]\nm1;1,000\n")
    with pytest.raises(InputError, match="thousands mark"):
        import_files(folder, join=folder / "key.csv")


def test_what_an_object_beside_the_samples_says_is_kept(read):
    def session(patient, label):
        samples = [{"time": second, "mq2": 300 + second**2 % 7} for second in range(8)]
        return {"meta": {"patient": patient, "label": label}, "device": {"board": 3}, "samples": samples}

    text = json.dumps({"sessions": [session("P1", "sick"), session("P2", "well")]})
    data = read({"n.json": text}).dataset
    assert (data.label.values.tolist(), data.patient.values.tolist()) == (["sick", "well"], ["P1", "P2"])
    assert "device_board" in data
