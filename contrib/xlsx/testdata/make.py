# Writes support.xlsx with openpyxl, so that the reader meets another writer's file.
import datetime

import openpyxl

book = openpyxl.Workbook()
sheet = book.active
sheet.append(["id", "question", "answer", "topic"])
for *row, shown_as in [
    ("window", "How long do I have to return a kettle?", "30 days", "returns", "General"),
    ("fee", "What is the restocking fee?", 0.15, None, "0%"),
    ("price", "What does the café machine cost?", 1299.5, "shop", '"$"#,##0.00'),
    ("opened", "When did the shop open?", datetime.date(2026, 3, 1), "shop", "mm-dd-yy"),
    ("opens", "When do you open?", datetime.time(9, 30), "shop", "h:mm"),
    ("code", "What is the branch's code?", 7, "shop", "000"),
    ("sunday", "Are you open on Sundays?", True, "shop", "General"),
    ("total", "What is 0.1 and 0.2?", "=0.1+0.2", "sums", "General"),
]:
    sheet.append(row)
    sheet.cell(sheet.max_row, 3).number_format = shown_as
sheet.merge_cells("D2:D3")
book.properties.creator = None
book.save("support.xlsx")
