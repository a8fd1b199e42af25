"""Tables of positions as polars, pandas and pyarrow write them, and ours as they read them."""

import csv
import datetime as dt
import io
import json
import subprocess
from decimal import Decimal

import chess
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

# A win up to clock 71, and a cursed win from 72.
BOARD = "3k4/4r3/3K4/3B4/8/8/8/5R2 w - -"
POSITIONS = {"fen": [BOARD, BOARD], "clock": [72, 71]}
VERDICTS = ["cursed-win", "win"]
NOON = dt.datetime(2024, 2, 29, 12, 0, 5)

# A type of polars, a value, and the text that it is carried through as.
POLARS_TYPES = [
    (pl.Date, NOON.date(), "2024-02-29"),
    (pl.Datetime("us"), NOON, "2024-02-29 12:00:05"),
    (pl.Datetime("ns", "Europe/Paris"), NOON.replace(tzinfo=dt.UTC), "2024-02-29 12:00:05 +00:00"),
    (pl.Time, NOON.time(), "12:00:05"),
    (pl.Duration("ms"), dt.timedelta(seconds=90), "90000ms"),
    (pl.UInt8, 255, "255"),
    (pl.Int16, -300, "-300"),
    (pl.UInt64, 2**64 - 1, str(2**64 - 1)),
    (pl.Int128, -(2**100), str(-(2**100))),
    (pl.Float32, 0.1, "0.1"),
    (pl.Decimal(10, 3), Decimal("-0.050"), "-0.050"),
    (pl.Decimal(10, 0), Decimal(7), "7"),
    (pl.Boolean, True, "true"),
    (pl.String, 'two\nlines, "quoted"', 'two\nlines, "quoted"'),
    (pl.Categorical, "Müller", "Müller"),
    (pl.Enum(["a", "b"]), "b", "b"),
    (pl.Binary, b"\x00\xff", "00ff"),
    (pl.Null, None, None),
    (pl.List(pl.Int8), [1, None], "[1,null]"),
    (pl.List(pl.String), ["a", "1"], '["a","1"]'),
    (pl.List(pl.Struct({"a": pl.Date})), [{"a": NOON.date()}], '[{"a":"2024-02-29"}]'),
    (pl.Array(pl.Float64, 2), [0.5, 2], "[0.5,2]"),
]


@pytest.fixture
def probe(halfmove):
    def rows(*arguments):
        return [json.loads(line) for line in halfmove("probe", *arguments, "--format", "json").splitlines()]

    return rows


def column(rows, name):
    return [row[name] for row in rows]


@pytest.mark.parametrize("dtype, value, text", POLARS_TYPES, ids=str)
def test_every_type_of_polars_is_carried_through(probe, tmp_path, dtype, value, text):
    extra = pl.Series("extra", [value, None], dtype=dtype)
    pl.DataFrame(POSITIONS).with_columns(extra).write_parquet(tmp_path / "a.parquet")
    rows = probe(tmp_path / "a.parquet")
    assert column(rows, "verdict") == VERDICTS
    assert column(rows, "extra") == [text, None]


@pytest.mark.parametrize("compression", [None, "snappy", "gzip", "zstd", "lz4", "brotli"])
def test_parquet_of_pandas(probe, tmp_path, compression):
    frame = pd.DataFrame(POSITIONS, index=pd.Index(["first", "second"], name="id"))
    frame["fen"] = frame["fen"].astype("category")
    frame["clock"] = frame["clock"].astype(float)
    frame["played"] = [pd.Timestamp(NOON), pd.NaT]
    frame["rating"] = pd.array([2100, None], dtype="Int16")
    frame["fee"] = [Decimal("1.05"), None]
    frame["tags"] = [["a"], []]
    frame["event"] = [{"round": 3}, None]
    frame.to_parquet(tmp_path / "a.parquet", compression=compression)

    rows = probe(tmp_path / "a.parquet")
    assert column(rows, "verdict") == VERDICTS
    names = ["id", "played", "rating", "fee", "tags", "event.round"]
    assert [rows[0][name] for name in names] == ["first", "2024-02-29 12:00:05", "2100", "1.05", '["a"]', "3"]
    assert [rows[1][name] for name in names] == ["second", None, None, None, "[]", None]


def test_a_position_inside_a_struct_keeps_its_clock(probe, tmp_path):
    frame = pl.DataFrame(POSITIONS).select(position=pl.struct("fen", "clock"))
    frame.write_parquet(tmp_path / "a.parquet")
    frame.write_ndjson(tmp_path / "a.jsonl")
    assert column(probe(tmp_path / "a.parquet", tmp_path / "a.jsonl"), "verdict") == VERDICTS * 2


def test_row_groups_may_be_empty_or_long(probe, tmp_path):
    height = 70_000
    numbers = list(range(height))
    table = pa.table({"id": numbers, "fen": ["8/8/8/8/8/8/k7/7K w"] * height, "list": [[n] for n in numbers]})
    with pq.ParquetWriter(tmp_path / "a.parquet", table.schema) as writer:
        for group in (table[:0], table[:5], table[:0], table[5:], table[:0]):
            writer.write_table(group)

    rows = probe(tmp_path / "a.parquet")
    assert column(rows, "id") == [str(n) for n in numbers]
    assert column(rows, "list") == [f"[{n}]" for n in numbers]


def test_a_column_that_cannot_be_read_costs_only_itself(probe, tmp_path):
    beyond_the_calendar = pa.array([2**31 - 1, 0], pa.date32())
    pq.write_table(
        pa.table({"day": beyond_the_calendar, **POSITIONS, "pupil": ["Anna", "Ben"]}), tmp_path / "a.parquet"
    )
    with pytest.raises(subprocess.CalledProcessError) as failure:
        probe(tmp_path / "a.parquet")

    assert failure.value.returncode == 2
    [message] = failure.value.stderr.splitlines()
    assert "a.parquet: the column `day` cannot be read" in message
    rows = [json.loads(line) for line in failure.value.stdout.splitlines()]
    assert column(rows, "verdict") == VERDICTS
    assert column(rows, "pupil") == ["Anna", "Ben"]


def test_json_of_polars_and_pandas(probe, tmp_path):
    pl.DataFrame(POSITIONS).write_json(tmp_path / "polars.json")
    pl.DataFrame(POSITIONS).write_ndjson(tmp_path / "polars.jsonl")
    pd.DataFrame(POSITIONS).to_json(tmp_path / "pandas.json", orient="records")
    pd.DataFrame(POSITIONS).to_json(tmp_path / "indented.json", orient="records", indent=2)
    pd.DataFrame(POSITIONS).to_json(tmp_path / "pandas.jsonl.gz", orient="records", lines=True)
    assert column(probe(*tmp_path.iterdir()), "verdict") == VERDICTS * 5


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table"])
def test_json_that_is_no_list_of_records_is_refused(probe, tmp_path, orient):
    pd.DataFrame(POSITIONS).to_json(tmp_path / "a.json", orient=orient)
    with pytest.raises(subprocess.CalledProcessError) as failure:
        probe(tmp_path / "a.json")
    assert failure.value.stdout == ""
    assert 'orient="records"' in failure.value.stderr


def test_csv_keeps_the_cells_and_the_order_of_its_input(halfmove, tmp_path):
    # A column that begins with many numbers and goes on with text misleads readers that guess its type.
    notes = [str(number) for number in range(150)] + ["007", "2.50", "?", 'a, "b"']
    given = pl.DataFrame({"id": notes[::-1], "fen": "8/8/8/8/8/8/k7/6KR w - - 0 1", "note": notes})
    given.write_csv(tmp_path / "given.csv")
    printed = halfmove("probe", tmp_path / "given.csv", "--format", "csv", "--out", tmp_path / "out")

    assert printed == (tmp_path / "out/positions.csv").read_text()
    rows = list(csv.DictReader(io.StringIO(printed)))
    assert [{name: row[name] for name in given.columns} for row in rows] == given.to_dicts()
    assert pl.read_parquet(tmp_path / "out/positions.parquet").select(given.columns).equals(given)


def test_epd_keeps_the_types_of_its_operands(halfmove):
    line = halfmove("probe", f'{BOARD} c0 "1984"; acn 1984; id "7";', "--format", "epd")
    _, operations = chess.Board.from_epd(line)
    assert [operations[code] for code in ("c0", "acn", "id")] == ["1984", 1984, "7"]
