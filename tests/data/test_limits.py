"""Input past a stated limit is refused, in a process that is not allowed the memory to hold it."""

import subprocess
import sys
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dtgui.data.reading.read import read_table

pytest.importorskip("resource", reason="needs a system that can cap a process's memory")

OPEN_EACH = """
import resource, sys
from pathlib import Path
from dtgui.data.reading.read import read_table
from dtgui.document.storage import open_project
from dtgui.feedback import UserError

resource.setrlimit(resource.RLIMIT_DATA, (1500 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (40, 40))
for name in sys.argv[1:]:
    try:
        (open_project if name.endswith(".dtgui") else read_table)(Path(name))
    except UserError as error:
        print(error, flush=True)
"""
ODS = """<?xml version="1.0"?>
<office:document-content xmlns:office="o" xmlns:table="t" xmlns:text="x">
<office:body><office:spreadsheet><table:table table:name="S">
<table:table-row table:number-rows-repeated="1000000">
<table:table-cell table:number-columns-repeated="90" office:value-type="float" office:value="1"/>
</table:table-row></table:table></office:spreadsheet></office:body></office:document-content>"""


def claiming(path, member, size):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(member, "{}")
        archive.getinfo(member).file_size = size


def test_each_limit_gives_a_clear_refusal(tmp_path):
    (tmp_path / "long.csv").write_text("a\n" + "1\n" * 20_001_000)
    (tmp_path / "wide.csv").write_text(",".join(f"c{n}" for n in range(5_001)) + "\n")
    (tmp_path / "ragged.csv").write_text("a,b\n" + "1,2\n" * 200_000 + "1," * 4_000 + "\n")
    (tmp_path / "line.csv").write_text("a" * 17_000_000)
    pq.write_table(pa.table({"a": pa.nulls(20_000_001, pa.int8())}), tmp_path / "long.parquet")
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "corner.xlsx")
    with zipfile.ZipFile(tmp_path / "repeated.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", ODS)
    claiming(tmp_path / "packed.xlsx", "xl/sharedStrings.xml", 10**10)
    claiming(tmp_path / "packed.dtgui", "table.parquet", 10**10)
    claiming(tmp_path / "index.dtgui", "project.json", 10**9)
    causes = {
        "long.csv": "20,000,000 rows",
        "wide.csv": "5,000 columns",
        "ragged.csv": "250,000,000 cells",
        "line.csv": "16,000,000 bytes",
        "long.parquet": "20,000,000 rows",
        "corner.xlsx": "50,000,000 cells",
        "repeated.ods": "50,000,000 cells",
        "packed.xlsx": "2,000 MB",
        "packed.dtgui": "8,000 MB",
        "index.dtgui": "256 MB",
    }
    command = [sys.executable, "-c", OPEN_EACH, *(tmp_path / name for name in causes)]
    said = subprocess.run(command, capture_output=True, text=True, timeout=200)
    assert said.returncode == 0, said.stdout + said.stderr
    for line, (name, cause) in zip(said.stdout.splitlines(), causes.items(), strict=True):
        assert name in line and cause in line


def test_two_thousand_columns_are_within_the_limits(tmp_path):
    rows = [[f"c{n}" for n in range(2_000)], ["1.5"] * 2_000, ["2"] * 2_000]
    (tmp_path / "wide.csv").write_text("\n".join(map(",".join, rows)))
    assert read_table(tmp_path / "wide.csv").table["c1999"].values.tolist() == [1.5, 2]
