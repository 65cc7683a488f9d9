# Writes the files in this folder with pyarrow, which is what Hugging Face uses.
import datetime
import decimal
import uuid

import pyarrow as pa
import pyarrow.parquet as pq

nine = datetime.datetime(2026, 3, 1, 9)
table = pa.table({
    "question": ["When do you open?", "Où est le café?"],
    "answer": [["9:00", "nine"], []],
    "local": [nine, None],
    "int": pa.array([-1, None], pa.int32()),
    "uint": pa.array([2**64 - 1, 1], pa.uint64()),
    "double": [1500000.5, float("nan")],
    "float": pa.array([0.1, None], pa.float32()),
    "bool": [True, False],
    "struct": [{"z": 1, "text": ["x", None]}, None],
    "messages": [[{"role": "user", "content": "hi"}, {"role": "tool", "content": None}], None],
    "lists": [[[1], [2, 3]], [[]]],
    "map": pa.array([[(4, "x"), (5, None)], []], pa.map_(pa.int32(), pa.string())),
    "date": [nine.date(), None],
    "utc": pa.array([nine, None], pa.timestamp("ms", "UTC")),
    "time": pa.array([nine.time(), None], pa.time32("ms")),
    "decimal": [decimal.Decimal("-19.50"), None],
    "uuid": pa.array([uuid.UUID(int=5).bytes, None], pa.uuid()),
    "category": pa.array(["shop", "shop"]).dictionary_encode(),
    "null": [None, None],
    "image": [{"bytes": b"\x89PNG\r\n\x1a\n", "path": "sign.png"}, None],
})
pq.write_table(table, "types.parquet", store_schema=False)
pq.write_table(table.select(["question", "answer", "local"]), "old.parquet", row_group_size=1,
               compression="zstd", use_compliant_nested_type=False,
               use_deprecated_int96_timestamps=True, store_schema=False)
