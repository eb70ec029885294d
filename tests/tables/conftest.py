import pytest

from fitgate_base.data.tables import ColumnRequest, delimited, read_table

_XY = ColumnRequest(("y", "x"), numbers=("y",))


@pytest.fixture(params=["row by row", "in bulk"])
def read(request, tmp_path, monkeypatch):
    if request.param == "in bulk":
        monkeypatch.setattr(delimited, "BULK_BYTES", 0)

    def read(content, wanted=_XY, name="data.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, wanted)

    return read
